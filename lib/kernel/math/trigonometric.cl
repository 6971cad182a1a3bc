// Sine, cosine and tangent. A sine or a cosine is the sine of an angle between -pi/2 and pi/2.
#include "kernel/math/real.h"

/// Up to here, three parts of pi reduce an angle accurately.
#define MODERATE_ANGLE BY_TYPE(0x1p17, 0x1p25)

/// An angle between -pi/2 and pi/2 whose sine is that of `size`, or else its cosine.
EXPORT COLD double foldHugeAngle(double size, int isCosine);
EXPORT COLD float foldLargeAngle(float size, int isCosine);

#if REAL_BITS == 64
EXPORT __attribute__((const)) ulong mul_hi(ulong a, ulong b);

/// Multiplies by just those bits of 1 / (2 pi) that decide the fraction of a turn (Payne and
/// Hanek).
EXPORT COLD double foldHugeAngle(double size, int isCosine) {
  if (!isFinite(size))
    return NAN;
  const ulong mantissa = (bitsOf(size) & FRACTION_MASK) + FRACTION_MASK + 1;
  const uint firstBit = (bitsOf(size) >> FRACTION_BITS) - (EXPONENT_BIAS + FRACTION_BITS) + 64;
  ulong window[3];
#pragma unroll
  for (uint index = 0; index < 3; ++index) {
    constant ulong* words = turnsPerRadian + firstBit / 64 + index;
    window[index] = words[0] << firstBit % 64 | words[1] >> 1 >> (63 - firstBit % 64);
  }
  const ulong carried = mul_hi(mantissa, window[2]);
  const ulong low = mantissa * window[1] + carried;
  const ulong quarter = 1ul << 62;
  const ulong high = mantissa * window[0] + mul_hi(mantissa, window[1]) + (low < carried) +
                     (isCosine ? quarter : 0);

  // Dropping the top bit leaves a signed fraction of a half turn.
  const Wide halfTurns = orderedSum((double)((long)(high << 1) >> 11) * 0x1p-53,
                                    (double)((high & 0x3ff) << 53 | low >> 11) * 0x1p-116);
  const double rest = mad(halfTurns.high, piParts[1], halfTurns.low * piParts[0]);
  return flipSign(fused(halfTurns.high, piParts[0], rest), high + quarter);
}

/// Doubles reduce a float exactly, as long as its half turns times 25 bits of pi fit in one.
EXPORT COLD float foldLargeAngle(float size, int isCosine) {
  const double shift = isCosine ? 0.5 : 0;
  const double rounded = mad(size, INVERSE_PI, shift) + ROUNDER;
  const double halfTurns = rounded - ROUNDER - shift;
  double angle = mad(halfTurns, -0x1.921fb5p+1, size);
  angle = mad(halfTurns, -0x1.1a62633145c07p-53, mad(halfTurns, -0x1.110b46p-25, angle));
  angle = flipSign(angle, bitsOf(rounded) << 63);
  if (RARE(size > 0x1p28f))
    angle = foldHugeAngle(size, isCosine);
  return angle;
}
#endif

HELPER real foldAngle(real size, bool isCosine) {
  return BY_TYPE(foldLargeAngle(size, isCosine), foldHugeAngle(size, isCosine));
}

HELPER real subtractHalfTurns(real x, real halfTurns) {
  return fused(halfTurns, -piParts[2],
               fused(halfTurns, -piParts[1], fused(halfTurns, -piParts[0], x)));
}

HELPER real oddPolynomial(real x, real tail) {
  return mad(x * (x * x), tail, x);
}

/// Rounding errors never take the result beyond 1. The top bit of `negate` flips the sign.
HELPER real sinOfFolded(real angle, RealBits negate) {
  const real size = fabs(angle);
  const real sine = atMost(oddPolynomial(size, POLYNOMIAL(sinTerms, size * size)), 1);
  return flipSign(sine, bitsOf(angle) ^ negate);
}

/// Has its top bit set if `rounded`, which is n + ROUNDER, holds an odd n.
HELPER RealBits parity(real rounded) {
  return bitsOf(rounded) << (REAL_BITS - 1);
}

/// The sine or the cosine of a size. Only with `isAccurate` may the size be huge.
HELPER real wave(real size, bool isCosine, bool isAccurate, RealBits negate) {
  const real rounded =
      isCosine ? mad(size, INVERSE_PI, 0.5) + ROUNDER : mad(size, INVERSE_PI, ROUNDER);
  const real halfTurns = isCosine ? rounded - ROUNDER - 0.5 : rounded - ROUNDER;
  real angle = isAccurate ? subtractHalfTurns(size, halfTurns)
                          : mad(halfTurns, -piParts[1], fused(halfTurns, -piParts[0], size));
  RealBits isOdd = parity(rounded);
  if (isAccurate && RARE(size > MODERATE_ANGLE)) {
    angle = foldAngle(size, isCosine);
    isOdd = 0;
  }
  return sinOfFolded(angle, isOdd ^ negate);
}

EXPORT real sin(real x) {
  return wave(fabs(x), false, true, bitsOf(x));
}

EXPORT real cos(real x) {
  return wave(fabs(x), true, true, 0);
}

EXPORT real native_sin(real x) {
  return wave(x, false, false, 0);
}

EXPORT real native_cos(real x) {
  return wave(x, true, false, 0);
}

EXPORT real tan(real x) {
  const real size = fabs(x);
  const real rounded = mad(size, 2 * INVERSE_PI, ROUNDER);
  const real angle = subtractHalfTurns(size, 0.5 * (rounded - ROUNDER));
  const real square = angle * angle;
  const real sine = oddPolynomial(angle, POLYNOMIAL(nearSinTerms, square));
  const real cosine = mad(square, POLYNOMIAL(nearCosTerms, square), 1);
  const bool isOdd = parity(rounded) != 0;
  real numerator = isOdd ? -cosine : sine;
  real denominator = isOdd ? sine : cosine;
  if (RARE(size > MODERATE_ANGLE)) {
    numerator = sinOfFolded(foldAngle(size, false), 0);
    denominator = sinOfFolded(foldAngle(size, true), 0);
  }
  return flipSign(numerator / denominator, bitsOf(x));
}

/// sin(pi (whole + part)), where a zero is positive.
HELPER real sinOfHalfTurns(real whole, real part) {
  const real angle = fused(part, piParts[0], part * piParts[1]);
  return sinOfFolded(angle, part != 0 && isOddInteger(whole) ? SIGN_BIT : 0);
}

EXPORT real sinpi(real x) {
  const real whole = rint(fabs(x));
  return flipSign(sinOfHalfTurns(whole, fabs(x) - whole), bitsOf(x));
}

EXPORT real cospi(real x) {
  const real whole = rint(x);
  return sinOfHalfTurns(whole, 0.5 - fabs(x - whole));
}

EXPORT real tanpi(real x) {
  return sinpi(x) / cospi(x);
}
