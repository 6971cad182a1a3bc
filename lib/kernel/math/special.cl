// The error and gamma functions.
#include "kernel/math/exponential.h"

/// erfc is (1 + u)^-16 for a u that a short polynomial fits on the whole range. Squaring 1 + u
/// without forming it keeps the relative accuracy near 0: if w = k u, then w (w + 2k) is k^2 times
/// the u of the square.
EXPORT real erf(real x) {
  const real size = atMost(fabs(x), BY_TYPE(4, 6));
  real w = size * POLYNOMIAL(erfTerms, size);
  real k = 16;
#pragma unroll
  for (int squaring = 0; squaring < 4; ++squaring) {
    w *= w + 2 * k;
    k *= k;
  }
  return copysign(w / (w + k), x);
}

EXPORT real erfc(real x) {
  const real centre = BY_TYPE(2, 4);
  const real size = atMost(fabs(x), BY_TYPE(11, 28));
  const real inverse = 1 / (size + centre);
  const real slowPart = POLYNOMIAL(erfcTerms, mad(2 * size, inverse, -1)) * inverse;
  const Reduced reduced = reduceProductByLn2(-size, (Wide){size, 0});
  const real tail = scale(expNearZero(reduced.r), reduced.rounded) * slowPart;
  return x == 0 ? 1 : x < 0 ? 2 - tail : tail;
}

/// The sign of gamma(x), or 0 at a pole.
EXPORT int gammaSign(real x) {
  if (x > 0)
    return 1;
  const real whole = floor(x);
  return x == 0 ? (hasSignBit(x) ? -1 : 1) : !(whole < x) ? 0 : isOddInteger(whole) ? -1 : 1;
}

#if REAL_BITS == 32

EXPORT double tgamma(double x);
EXPORT double lgamma(double x);

EXPORT float tgamma(float x) {
  return tgamma((double)x);
}

EXPORT float lgamma(float x) {
  return lgamma((double)x);
}

#else

/// 1 / gamma(1 + t) - 1, for |t| <= 1/2.
HELPER double inverseGammaExcess(double t) {
  return t * POLYNOMIAL(gammaTerms, t);
}

/// Steps from gamma(1 + t) to gamma(x) by factors that are all exact, in a product of twice the
/// precision. That is slow for a large x, but every step is as accurate as the first.
EXPORT double tgamma(double x) {
  // Beyond these limits the result overflows or underflows, and only its sign matters.
  const double whole = atMost(atLeast(rint(x), isOddInteger(rint(x)) ? -191 : -190), 172);
  const double t = x - rint(x);
  const bool isRising = whole > 0;
  const double start = fabs(whole) > 20 ? 0x1p-300 : 1;
  Wide product = {start, 0};
  for (double step = isRising ? 1 : whole; step < (isRising ? whole : 1); ++step) {
    const Wide next = exactProduct(product.high, t + step);
    product = (Wide){next.high, mad(product.low, t + step, next.low)};
  }
  const double factors = product.high + product.low;
  const double inverse = 1 + inverseGammaExcess(t);
  const double result = isRising ? factors / inverse / start : start / (factors * inverse);
  if (RARE(!(x < 172) || (x <= 0 && !(t != 0))))
    return x == 0 ? 1 / x : x > 0 ? INFINITY : NAN;
  return result;
}

HELPER double stirling(double x) {
  const double halfLogOfTwoPi = 0.91893853320467274178;
  const double series = POLYNOMIAL(stirlingTerms, 1 / (x * x)) / x;
  return mad(x - 0.5, log(x) - 1, halfLogOfTwoPi - 0.5 + series);
}

EXPORT double lgamma(double x) {
  if (x >= 0.5 && x < 2.5) {
    // The zeros at 1 and 2 keep their relative accuracy.
    const double t = x < 1.5 ? x - 1 : x - 2;
    const double excess = inverseGammaExcess(t);
    return log1p(((x < 1.5 ? 0 : t) - excess) / (1 + excess));
  }
  if (!isFinite(x) || (x <= 0 && rint(x) == x))
    return isNan(x) ? x : INFINITY;
  if (fabs(x) < 12) {
    const bool isTiny = fabs(x) < 0x1p-60;
    const double logarithm = log(fabs(isTiny ? x : tgamma(x)));
    return isTiny ? -logarithm : logarithm;
  }
  const double positive = stirling(fabs(x));
  return x > 0 ? positive : log(PI / fabs(x * sinpi(x))) - positive;
}

#endif
