// Exponential and hyperbolic functions.
#include "kernel/math/exponential.h"

#define LOG2_10 3.32192809488736234787

EXPORT real exp(real x) {
  const Reduced reduced = reduceByLn2(x);
  return scale(expNearZero(reduced.r), reduced.rounded);
}

HELPER real exp2NearZero(real r) {
  return mad(r, POLYNOMIAL(exp2Terms, r), 1);
}

EXPORT real exp2(real x) {
  const real rounded = x + ROUNDER;
  return scale(exp2NearZero(x - (rounded - ROUNDER)), rounded);
}

EXPORT real exp10(real x) {
  const real rounded = mad(x, LOG2_10, ROUNDER);
  const real n = rounded - ROUNDER;
  const real r = mad(n, -log10Of2Parts[1], mad(n, -log10Of2Parts[0], x));
  return scale(mad(r, POLYNOMIAL(exp10Terms, r), 1), rounded);
}

/// Has no branch. The clamp ends at the exponents of zero and infinity, so a result within a factor
/// of sqrt(2) of overflow is infinite, and a subnormal one may be zero.
EXPORT real native_exp2(real x) {
  x = atMost(atLeast(x, -EXPONENT_BIAS), EXPONENT_BIAS + 1);
  const real rounded = x + (ROUNDER + EXPONENT_BIAS);
  const real power = fromBits(bitsOf(rounded) << FRACTION_BITS);
  return exp2NearZero(x - (rounded - (ROUNDER + EXPONENT_BIAS))) * power;
}

EXPORT real native_exp(real x) {
  return native_exp2(x * LOG2_E);
}

EXPORT real native_exp10(real x) {
  return native_exp2(x * LOG2_10);
}

/// e^x - 1 for a moderate x, from n and e^r - 1.
HELPER real scaleExpm1(real nearZero, real rounded) {
  const real power = powerOfTwo(rounded);
  return mad(power, nearZero, power - 1);
}

EXPORT real expm1(real x) {
  const Reduced reduced = reduceByLn2(atLeast(x, -MODERATE_EXPONENT));
  const real nearZero = expm1NearZero(reduced.r);
  real result = scaleExpm1(nearZero, reduced.rounded);
  if (RARE(x > MODERATE_EXPONENT))
    result = scaleExtremely(1 + nearZero, reduced.rounded);
  return copysign(result, x);
}

EXPORT real sinh(real x) {
  const Reduced reduced = reduceByLn2(fabs(x));
  const real nearZero = expm1NearZero(reduced.r);
  const real excess = scaleExpm1(nearZero, reduced.rounded);
  real result = 0.5 * (excess + excess / (excess + 1));
  if (RARE(fabs(x) > MODERATE_EXPONENT))
    result = scaleExtremely(1 + nearZero, reduced.rounded - 1);
  return copysign(result, x);
}

EXPORT real cosh(real x) {
  const Reduced reduced = reduceByLn2(fabs(x));
  const real halved = scale(expNearZero(reduced.r), reduced.rounded - 1);
  return halved + 0.25 / halved;
}

EXPORT real tanh(real x) {
  const Reduced reduced = reduceByLn2(2 * atMost(fabs(x), BY_TYPE(10, 20)));
  const real excess = scaleExpm1(expm1NearZero(reduced.r), reduced.rounded);
  return copysign(excess / (excess + 2), x);
}
