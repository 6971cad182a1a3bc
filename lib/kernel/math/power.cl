// Powers and roots.
#include "kernel/math/exponential.h"

/// log(x) with some bits to spare, since pow multiplies its error by up to the largest
/// exponent. The series is that of 2 atanh(s), as in logarithm.cl. Its first two terms are kept
/// exact.
HELPER Wide wideLog(Factors factors) {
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

/// The reduced logarithm of a power whose exponent is y (1 + yError), which `real` may not hold.
HELPER Reduced reducePower(Factors base, real y, real yError) {
  Wide logarithm = wideLog(base);
  logarithm.low = yError == 0 ? logarithm.low : mad(logarithm.high, yError, logarithm.low);
  return reduceProductByLn2(y, logarithm);
}

/// |x|^(y (1 + yError)) for any operands, with the special cases of pow.
HELPER real powerOfSize(real x, real y, real yError) {
  const real size = fabs(x);
  const Reduced reduced = reducePower(factor(size), y, yError);
  const real general = scaleExtremely(1 + expm1NearZero(reduced.r), reduced.rounded);
  const real limit = isNan(y) ? y : (size > 1) == (y > 0) ? INFINITY : 0;
  return size == 1 || y == 0 ? 1 : size == 0 || size == INFINITY ? limit : general;
}

static COLD real unusualPower(real x, real y, int isPowr) {
  const real size = powerOfSize(x, y, 0);
  if (isPowr) {
    const bool isUndefined = x == 1 ? !isFinite(y) : y == 0 && (x == 0 || x == INFINITY);
    return x >= 0 && !isUndefined ? size : NAN;
  }
  return isOddInteger(y) ? copysign(size, x) : x < 0 && x > -INFINITY && rint(y) != y ? NAN : size;
}

HELPER real power(real x, real y, bool isPowr) {
  const Reduced reduced = reducePower(factorNormal(x), y, 0);
  real result = scaleModerately(1 + expm1NearZero(reduced.r), reduced.rounded);
  const int isUsual = (int)isPositiveNormal(x) & isModerateScale(reduced.rounded);
  if (RARE(!isUsual))
    result = unusualPower(x, y, isPowr);
  return result;
}

EXPORT real pow(real x, real y) {
  return power(x, y, false);
}

EXPORT real powr(real x, real y) {
  return power(x, y, true);
}

EXPORT real native_powr(real x, real y) {
  return native_exp2(y * log2(x));
}

#if REAL_BITS == 32
/// pow for a program that allows an approximation.
EXPORT float roughPow(float x, float y) {
  const float exponent = y * log2(x);
  float result = native_exp2(exponent);
  if (RARE(!(fabs(exponent) < EXPONENT_BIAS - 2)))
    result = unusualPower(x, y, false);
  return result;
}
#endif

EXPORT real pown(real x, int n) {
#if REAL_BITS == 32
  const Wide y = orderedSum(n & ~0xff, n & 0xff);
  const real result = powerOfSize(x, y.high, y.low / y.high);
#else
  const real result = powerOfSize(x, n, 0);
#endif
  return n & 1 ? copysign(result, x) : result;
}

EXPORT real rootn(real x, int n) {
  const real y = 1 / (real)n;
  const real result = powerOfSize(x, y, fused(-y, n, 1));
  return n & 1 ? copysign(result, x) : n == 0 || x < 0 ? NAN : result;
}

__attribute__((const)) real ESTIMATE_INVERSE_ROOT(real x);

/// rsqrt on a CPU that estimates it to 14 bits. The estimate lacks a factor of 1 / sqrt(1 - error).
EXPORT real refinedInverseRoot(real x) {
  const real estimate = ESTIMATE_INVERSE_ROOT(x);
  real error = fused(-x * estimate, estimate, 1);
  // It is NaN where the estimate is zero or infinite, and any positive error leaves that as it is.
  error = error < 1 ? error : 1;
  const real series =
      BY_TYPE(0.5, mad(mad(mad(35.0 / 128, error, 5.0 / 16), error, 3.0 / 8), error, 0.5));
  return fused(estimate * series, error, estimate);
}

#if REAL_BITS == 32
/// sqrt on such a CPU, for a program that allows an approximation. It is exact for a square.
EXPORT float refinedRoot(float x) {
  const float estimate = ESTIMATE_INVERSE_ROOT(x);
  const float root = x * estimate;
  const float refined = fused(fused(-root, root, x), 0.5f * estimate, root);
  const int isZeroOrInfinite = (int)isNan(root) & !isNan(estimate);
  return isZeroOrInfinite ? x : refined;
}
#endif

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
