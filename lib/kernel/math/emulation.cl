// Rounding and fused multiply-add, for CPUs that lack the instructions.
#include "kernel/math/real.h"

EXPORT real emulateRint(real x) {
  return fabs(x) < INTEGRAL ? copysign(fabs(x) + INTEGRAL - INTEGRAL, x) : x;
}

EXPORT real emulateFloor(real x) {
  const real nearest = emulateRint(x);
  return nearest > x ? nearest - 1 : nearest;
}

EXPORT real emulateCeil(real x) {
  return -emulateFloor(-x);
}

EXPORT real emulateTrunc(real x) {
  return copysign(emulateFloor(fabs(x)), x);
}

/// a + b, with an odd last bit if it is inexact. Rounding that to fewer bits is like rounding once.
EXPORT double addRoundingToOdd(double a, double b);

#if REAL_BITS == 32

EXPORT float emulateFused(float a, float b, float c) {
  return (double)a * b + c;
}

EXPORT float emulateFma(float a, float b, float c) {
  return addRoundingToOdd((double)a * b, (double)c);
}

#else

HELPER Wide exactSum(double a, double b) {
  const double sum = a + b;
  const double fromB = sum - a;
  return (Wide){sum, (a - (sum - fromB)) + (b - fromB)};
}

EXPORT double addRoundingToOdd(double a, double b) {
  const Wide sum = exactSum(a, b);
  const ulong towardZero = bitsOf(sum.high) - (hasSignBit(sum.high) != hasSignBit(sum.low));
  return fabs(sum.low) > 0 ? fromBits(towardZero | 1) : sum.high;
}

/// Dekker's product. Cutting `a` rather than rounding it lets it be as large as any double.
HELPER Wide productByHalves(double a, double b) {
  const ulong highBits = ~0ul << 27;
  const double aHigh = fromBits(bitsOf(a) & highBits);
  const double bHigh = fromBits((bitsOf(b) + (1 << 26)) & highBits);
  const double aLow = a - aHigh;
  const double bLow = b - bHigh;
  const double product = a * b;
  return (Wide){product, aHigh * bHigh - product + aLow * bHigh + aHigh * bLow + aLow * bLow};
}

EXPORT double emulateFused(double a, double b, double c) {
  const Wide product = productByHalves(a, b);
  return c + product.high + product.low;
}

/// Boldo and Melquiond's sum of three terms, on operands scaled to be near 1.
EXPORT double emulateFma(double a, double b, double c) {
  const int exponent = frexpExponent(a) + frexpExponent(b);
  const int lead = frexpExponent(c) - exponent;
  if (RARE(a == 0 || b == 0 || !isFinite(a) || !isFinite(b)))
    return a * b + c;
  if (RARE(c == 0))
    return a * b;
  if (RARE(!isFinite(c) || lead > FRACTION_BITS + 4))
    return c;

  const Wide product = productByHalves(frexpFraction(a), frexpFraction(b));
  const double addend = ldexp(frexpFraction(c), __builtin_elementwise_max(lead, -200));
  const Wide partial = exactSum(addend, product.high);
  const Wide sum = exactSum(partial.high, addRoundingToOdd(partial.low, product.low));
  double result = ldexp(sum.high, exponent);
  if (RARE(fabs(result) <= SMALLEST_NORMAL && sum.low != 0)) {
    // Scaling rounded again. If it broke a tie, the low part says which way is right.
    const double dropped = sum.high - ldexp(result, -exponent);
    if (dropped == copysign(ldexp(1.0, -1075 - exponent), sum.low))
      result = copysign(result + copysign(0x1p-1074, dropped), sum.high);
  }
  return result;
}

#endif
