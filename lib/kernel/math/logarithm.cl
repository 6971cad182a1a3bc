// Logarithms and inverse hyperbolic functions.
#include "kernel/math/real.h"

/// With f = mantissa - 1 and s = f / (2 + f), the logarithm is 2 atanh(s), and 2s is f - s f. The
/// exact f then carries most of the result, which hides the rounding of s.
HELPER real logOfMantissa(real mantissa, real addend) {
  const real f = mantissa - 1;
  const real s = f / (mantissa + 1);
  const real square = s * s;
  return mad(-s, mad(-square, POLYNOMIAL(logTerms, square), f), addend);
}

HELPER real logNearOne(real mantissa) {
  return logOfMantissa(mantissa, mantissa - 1);
}

EXPORT real log(real x) {
  const Factors factors = factor(x);
  return mad(factors.exponent, LN2, logNearOne(factors.mantissa));
}

EXPORT real log2(real x) {
  const Factors factors = factor(x);
  return mad(logNearOne(factors.mantissa), LOG2_E, factors.exponent);
}

/// exponent * constant + rest, where the exponent may be infinite.
HELPER real addMultiple(real exponent, constant real* parts, real rest) {
  return mad(exponent, parts[0], mad(exponent, parts[1], rest));
}

EXPORT real log10(real x) {
  const Factors factors = factor(x);
  const real log10OfE = 0.43429448190325182765;
  return addMultiple(factors.exponent, log10Of2Parts, logNearOne(factors.mantissa) * log10OfE);
}

EXPORT real log1p(real x) {
  const real sum = 1 + x;
  const Factors factors = factor(sum);
  // What rounding the sum took from the logarithm. It is NaN where the result is not finite.
  const real lost = (x - (sum - 1)) / sum;
  const real rest =
      (factors.mantissa - 1) + logOfMantissa(factors.mantissa, isNan(lost) ? 0 : lost);
  const real result = addMultiple(factors.exponent, ln2Parts, rest);
  return copysign(result, x);
}

/// From here up, x^2 + 1 rounds to x^2, and asinh(x) and acosh(x) to log(2x).
#define HUGE_ARGUMENT BY_TYPE(0x1p26, 0x1p55)

EXPORT real asinh(real x) {
  const real size = fabs(x);
  const real argument = size + size * size / (1 + sqrt(mad(size, size, 1)));
  const bool isHuge = size > HUGE_ARGUMENT;
  return copysign(log1p(isHuge ? size : argument) + (isHuge ? LN2 : 0), x);
}

EXPORT real acosh(real x) {
  const real excess = x < 1 ? NAN : x - 1;
  const real argument = excess + sqrt(mad(excess, excess, 2 * excess));
  const bool isHuge = x > HUGE_ARGUMENT;
  return log1p(isHuge ? x : argument) + (isHuge ? LN2 : 0);
}

EXPORT real atanh(real x) {
  const real size = fabs(x);
  return copysign(0.5 * log1p(2 * size / (1 - size)), x);
}
