// The functions whose results are exact, or rounded once.
#include "kernel/math/real.h"

HELPER bool isOrdinary(real x) {
  return x != 0 && isFinite(x);
}

HELPER bool isSubnormal(real x) {
  return fabs(x) < SMALLEST_NORMAL;
}

HELPER RealBits normalizedBits(real x) {
  return bitsOf(isSubnormal(x) ? x * INTEGRAL : x);
}

/// floor(log2(|x|)), for an ordinary x.
HELPER int exponentOf(real x) {
  const int biased = normalizedBits(fabs(x)) >> FRACTION_BITS;
  return biased - (isSubnormal(x) ? EXPONENT_BIAS + FRACTION_BITS : EXPONENT_BIAS);
}

EXPORT real frexpFraction(real x) {
  const real fraction = fromBits((normalizedBits(x) & (SIGN_BIT | FRACTION_MASK)) | bitsOf(0.5));
  return isOrdinary(x) ? fraction : x;
}

EXPORT int frexpExponent(real x) {
  return isOrdinary(x) ? exponentOf(x) + 1 : 0;
}

EXPORT int ilogb(real x) {
  return isOrdinary(x) ? exponentOf(x) : x == 0 ? FP_ILOGB0 : isNan(x) ? FP_ILOGBNAN : INT_MAX;
}

EXPORT real logb(real x) {
  return isOrdinary(x) ? exponentOf(x) : x == 0 ? -INFINITY : fabs(x);
}

HELPER int clampMagnitude(int n, int limit) {
  return __builtin_elementwise_min(__builtin_elementwise_max(n, -limit), limit);
}

HELPER real twoToThe(int n) {
  return fromBits((RealBits)(uint)(n + EXPONENT_BIAS) << FRACTION_BITS);
}

/// Only the second multiplication can round.
EXPORT real ldexp(real x, int exponent) {
  const int total = clampMagnitude(frexpExponent(x) + clampMagnitude(exponent, 4 * EXPONENT_BIAS),
                                   3 * EXPONENT_BIAS / 2);
  return frexpFraction(x) * twoToThe(total >> 1) * twoToThe(total - (total >> 1));
}

EXPORT real round(real x) {
  return trunc(x + copysign(fromBits(bitsOf(0.5) - 1), x));
}

EXPORT real modfInteger(real x) {
  return trunc(x);
}

EXPORT real modfFraction(real x) {
  return copysign(fabs(x) == INFINITY ? 0 : x - trunc(x), x);
}

/// `limit` is the largest number below 1 in the caller's type.
EXPORT real fractBelow(real x, real limit) {
  return x == 0 || fabs(x) == INFINITY ? copysign(0, x) : atMost(x - floor(x), limit);
}

EXPORT real fdim(real x, real y) {
  return x <= y ? 0 : x - y;
}

EXPORT real maxmag(real x, real y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : isNan(x) || y > x ? y : x;
}

EXPORT real minmag(real x, real y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : isNan(x) || y < x ? y : x;
}

/// size mod divisor, for a quotient small enough that rounding can only make it one too large.
HELPER real shortModulo(real size, real divisor) {
  const real rest = __builtin_elementwise_fma(-trunc(size / divisor), divisor, size);
  return size < divisor ? size : rest < 0 ? rest + divisor : rest;
}

/// |x| mod |y|, by long division with digits of nearly a whole mantissa.
HELPER real modulo(real x, real y) {
  const real divisor = fabs(y);
  real size = isFinite(x) && divisor > 0 ? fabs(x) : NAN;
  while (RARE(size > divisor * (INTEGRAL / 4))) {
    const int shift = exponentOf(size) - exponentOf(divisor) - (FRACTION_BITS - 3);
    size = shortModulo(size, ldexp(divisor, shift));
  }
  return shortModulo(size, divisor);
}

EXPORT real fmod(real x, real y) {
  return copysign(modulo(x, y), x);
}

/// The remainder of a size below twice the divisor, where a tie goes to the even quotient.
HELPER real nearestRemainder(real size, real divisor) {
  const real once = size - divisor;
  return size <= divisor - size ? size : once < divisor - once ? once : once - divisor;
}

EXPORT real remainder(real x, real y) {
  return flipSign(nearestRemainder(modulo(x, 2 * y), fabs(y)), bitsOf(x));
}

/// The low seven bits of the quotient, with its sign.
EXPORT int remquoQuotient(real x, real y) {
  const real divisor = fabs(y);
  const real size = modulo(x, 128 * y);
  const real quotient = size / divisor - remainder(size, divisor) / divisor;
  const int bits = isNan(quotient) ? 0 : (int)bitsOf(quotient + ROUNDER) & 127;
  return hasSignBit(x) == hasSignBit(y) ? bits : -bits;
}
