// Powers and roots.
#include "kernel/math/exponential.h"

/// log(x) with some bits to spare, since pow multiplies its error by up to the largest
/// exponent. The series is that of 2 atanh(s), as in logarithm.cl. Its first two terms are kept
/// exact.
HELPER Wide wideLog(real x) {
  const Factors factors = factor(x);
  const real f = factors.mantissa - 1;
  const real inverse = 1 / (factors.mantissa + 1);
  const real s = f * inverse;
  const real sError = fused(-s, f, mad(-2, s, f)) * inverse;
  const real z = s * s;
  const real cube = s * z;
#if REAL_BITS == 32
  // With its smaller exponents, float can afford to round the second term.
  const real high = 2 * s;
  const real tail = cube * mad(z, POLYNOMIAL(wideLogTerms, z), twoThirdsParts[0]);
#else
  const real high = mad(cube, twoThirdsParts[0], 2 * s);
  const real tail = mad(cube, mad(z, POLYNOMIAL(wideLogTerms, z), twoThirdsParts[1]),
                        fused(cube, twoThirdsParts[0], 2 * s - high));
#endif
  const real low = mad(sError, mad(2, z, 2), tail);
  const Wide sum = orderedSum(factors.exponent * ln2Parts[0], high);
  return (Wide){sum.high, mad(factors.exponent, ln2Parts[1], sum.low) + low};
}

/// size^y, for a size that isn't negative, with the special cases of pow.
HELPER real power(real size, real y, Wide logarithm) {
  const Reduced reduced = reduceProductByLn2(y, logarithm);
  const real nearOne = 1 + expm1NearZero(reduced.r);
  real result = scaleModerately(nearOne, reduced.rounded);
  if (RARE(!isModerateScale(reduced.rounded))) {
    const real limit = (size > 1) == (y > 0) ? INFINITY : 0;
    result = size == 0 || size == INFINITY ? limit : scaleExtremely(nearOne, reduced.rounded);
    result = isNan(y) ? y : result;
    result = size == 1 || y == 0 ? 1 : result;
  }
  return result;
}

/// size^(y (1 + relativeError)), for an exponent that `real` can't hold.
HELPER real powerWithError(real size, real y, real relativeError) {
  const Wide logarithm = wideLog(size);
  return power(size, y, (Wide){logarithm.high, mad(logarithm.high, relativeError, logarithm.low)});
}

EXPORT real pow(real x, real y) {
  real result = power(fabs(x), y, wideLog(fabs(x)));
  if (RARE(hasSignBit(x))) {
    result = isOddInteger(y) ? -result : result;
    result = x < 0 && x > -INFINITY && rint(y) != y ? NAN : result;
  }
  return result;
}

EXPORT real powr(real x, real y) {
  real result = power(x, y, wideLog(x));
  if (RARE(!(x > 0 && x < INFINITY && isFinite(y)))) {
    const bool isUndefined = !(x >= 0) || (x == 1 ? !isFinite(y) : y == 0);
    result = isUndefined ? NAN : result;
  }
  return result;
}

EXPORT real native_powr(real x, real y) {
  return native_exp2(y * log2(x));
}

EXPORT real pown(real x, int n) {
#if REAL_BITS == 32
  const Wide y = orderedSum(n & ~0xff, n & 0xff);
  const real result = powerWithError(fabs(x), y.high, y.low / y.high);
#else
  const real result = power(fabs(x), n, wideLog(fabs(x)));
#endif
  return n & 1 ? copysign(result, x) : result;
}

EXPORT real rootn(real x, int n) {
  const real y = 1 / (real)n;
  const real result = powerWithError(fabs(x), y, fused(-y, n, 1));
  return n & 1 ? copysign(result, x) : n == 0 || x < 0 ? NAN : result;
}

/// Halley's iteration, which triples the number of correct digits.
HELPER real improveCubeRoot(real root, real x) {
  const real square = root * root;
  return mad(root, fused(-square, root, x) / mad(square, 2 * root, x), root);
}

EXPORT real cbrt(real x) {
  const Factors factors = factor(fabs(x));
  const real third = mad(factors.exponent, 1.0 / 3, ROUNDER);
  const real rest = mad(third - ROUNDER, -3, factors.exponent);
  const real reduced = factors.mantissa * powerOfTwo(rest + ROUNDER);
  real root = improveCubeRoot(POLYNOMIAL(cbrtTerms, reduced), reduced);
  if (REAL_BITS == 64)
    root = improveCubeRoot(root, reduced);
  return isFinite(factors.exponent) ? copysign(scaleModerately(root, third), x) : x;
}
