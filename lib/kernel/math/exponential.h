// The steps of e^x = 2^n e^r, where n is the integer nearest x / ln(2).
#pragma once

#include "kernel/math/real.h"

/// Up to this magnitude of x, e^x is far from overflow and underflow.
#define MODERATE_EXPONENT ((EXPONENT_BIAS - 3) * LN2)

typedef struct {
  /// n + ROUNDER.
  real rounded;
  real r;
} Reduced;

HELPER Reduced reduceByLn2(real x) {
  const real rounded = mad(x, LOG2_E, ROUNDER);
  const real n = rounded - ROUNDER;
  return (Reduced){rounded, mad(n, -ln2Parts[1], mad(n, -ln2Parts[0], x))};
}

/// Reduces x * y without rounding the product first.
HELPER Reduced reduceProductByLn2(real x, Wide y) {
  const real rounded = mad(x * (y.high + y.low), LOG2_E, ROUNDER);
  const real n = rounded - ROUNDER;
  return (Reduced){rounded, fused(x, y.high, n * -ln2Parts[0]) + mad(x, y.low, n * -ln2Parts[1])};
}

HELPER real expNearZero(real r) {
  return mad(r, POLYNOMIAL(expTerms, r), 1);
}

HELPER real expm1NearZero(real r) {
  return mad(r * r, POLYNOMIAL(expm1Terms, r), r);
}

// The scaling functions compute x * 2^n for an x near 1, where `rounded` is n + ROUNDER.

HELPER bool isModerateScale(real rounded) {
  return fabs(rounded - ROUNDER) < EXPONENT_BIAS - 1;
}

HELPER real scaleModerately(real x, real rounded) {
  return fromBits(bitsOf(x) + (bitsOf(rounded) << FRACTION_BITS));
}

/// Where n is so large that the reduction meant nothing, ignores x. It doesn't multiply, because a
/// product that is subnormal takes many cycles.
HELPER real scaleExtremely(real x, real rounded) {
  const real n = rounded - ROUNDER;
  const RealBits bits = bitsOf(scaleModerately(x, rounded));
  const real normal = fromBits(bits) < INFINITY ? fromBits(bits) : INFINITY;
  // The bits of a subnormal number count multiples of the smallest one.
  const real multiples = fromBits(bits + bitsOf(INTEGRAL) - bitsOf(SMALLEST_NORMAL));
  const real subnormal = fromBits(bitsOf(multiples + INTEGRAL) - bitsOf(INTEGRAL));
  const real scaled = (SignedBits)bits < (SignedBits)bitsOf(SMALLEST_NORMAL) ? subnormal : normal;
  return n < -1.5 * EXPONENT_BIAS ? 0 : n <= EXPONENT_BIAS + 1 ? scaled : n + INFINITY;
}

HELPER real scale(real x, real rounded) {
  real result = scaleModerately(x, rounded);
  if (RARE(!isModerateScale(rounded)))
    result = scaleExtremely(x, rounded);
  return result;
}
