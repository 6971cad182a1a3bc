// The type `real`, which is float or double as REAL_BITS says, and what the math functions share.
//
// The functions are straight-line code, apart from RARE branches. They keep to operations that
// 256-bit SIMD units have: no conversions between double and long, and no table look-ups.
#pragma once

#include <opencl-c-base.h>

#include "kernel/library.h"

#if REAL_BITS == 32
typedef float real;
typedef uint RealBits;
typedef int SignedBits;
#define BY_TYPE(forFloat, forDouble) (forFloat)
#define FUSED __lw_fused_float
#define ESTIMATE_INVERSE_ROOT __lw_inverse_root_float
#else
typedef double real;
typedef ulong RealBits;
typedef long SignedBits;
#define BY_TYPE(forFloat, forDouble) (forDouble)
#define FUSED __lw_fused_double
#define ESTIMATE_INVERSE_ROOT __lw_inverse_root_double
#endif

#include "kernel/math/coefficients.h"

#define FRACTION_BITS BY_TYPE(23, 52)
#define EXPONENT_BIAS BY_TYPE(127, 1023)
#define SIGN_BIT ((RealBits)1 << (REAL_BITS - 1))
#define FRACTION_MASK (((RealBits)1 << FRACTION_BITS) - 1)
#define SMALLEST_NORMAL BY_TYPE(0x1p-126, 0x1p-1022)
/// From here up, every real is an integer.
#define INTEGRAL BY_TYPE(0x1p23, 0x1p52)
/// Adding this to a small number rounds it to an integer, which the low bits of the sum then hold.
#define ROUNDER (1.5 * INTEGRAL)

#define PI 3.14159265358979323846
#define INVERSE_PI 0.31830988618379067154
#define LN2 0.69314718055994530942
#define LOG2_E 1.44269504088896340736

HELPER RealBits bitsOf(real x) {
  return __builtin_astype(x, RealBits);
}

HELPER real fromBits(RealBits bits) {
  return __builtin_astype(bits, real);
}

HELPER real fabs(real x) {
  return __builtin_elementwise_abs(x);
}

HELPER real copysign(real x, real sign) {
  return __builtin_elementwise_copysign(x, sign);
}

HELPER real sqrt(real x) {
  return __builtin_elementwise_sqrt(x);
}

HELPER real rint(real x) {
  return __builtin_elementwise_roundeven(x);
}

HELPER real trunc(real x) {
  return __builtin_elementwise_trunc(x);
}

HELPER real floor(real x) {
  return __builtin_elementwise_floor(x);
}

// These two keep a NaN in `x`.
HELPER real atMost(real x, real limit) {
  return x > limit ? limit : x;
}

HELPER real atLeast(real x, real limit) {
  return x < limit ? limit : x;
}

HELPER bool isNan(real x) {
  return x != x;
}

HELPER bool isFinite(real x) {
  return fabs(x) < INFINITY;
}

HELPER bool isPositiveNormal(real x) {
  return bitsOf(x) - bitsOf(SMALLEST_NORMAL) < bitsOf(INFINITY) - bitsOf(SMALLEST_NORMAL);
}

HELPER bool hasSignBit(real x) {
  return bitsOf(x) >= SIGN_BIT;
}

HELPER bool isOddInteger(real x) {
  return fabs(x - 2 * rint(0.5 * x)) == 1;
}

/// Negates `x` if the top bit of `bits` is set.
HELPER real flipSign(real x, RealBits bits) {
  return fromBits(bitsOf(x) ^ (bits & SIGN_BIT));
}

/// a * b + c, with the product rounded or not, whichever is faster.
HELPER real mad(real a, real b, real c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

__attribute__((const)) real FUSED(real a, real b, real c);

/// a * b + c, with the product not rounded. Unlike fma, it may round the sum twice, and the product
/// must not overflow. That makes it cheap on a CPU without the instruction.
HELPER real fused(real a, real b, real c) {
  return FUSED(a, b, c);
}

HELPER real evaluate(real x, constant real* terms, int count) {
  // A long polynomial runs as two chains, of its even and its odd terms, to halve its latency. The
  // first terms matter most, and are added last and in order.
  const int inOrder = count > 8 ? 2 + count % 2 : count - 1;
  real sum = terms[count - 1];
  if (count > 8) {
    real even = terms[count - 2];
#pragma unroll
    for (int index = count - 4; index >= inOrder; index -= 2) {
      sum = mad(sum, x * x, terms[index + 1]);
      even = mad(even, x * x, terms[index]);
    }
    sum = mad(sum, x, even);
  }
#pragma unroll
  for (int index = inOrder - 1; index >= 0; --index)
    sum = mad(sum, x, terms[index]);
  return sum;
}

#define POLYNOMIAL(terms, x) evaluate(x, terms, sizeof terms / sizeof(real))

/// A number to about twice the precision, as the sum of two parts.
typedef struct {
  real high, low;
} Wide;

/// The exact sum. `larger` must be zero or have at least the exponent of `smaller`.
HELPER Wide orderedSum(real larger, real smaller) {
  const real sum = larger + smaller;
  return (Wide){sum, smaller - (sum - larger)};
}

HELPER Wide exactProduct(real a, real b) {
  const real product = a * b;
  return (Wide){product, fused(a, b, -product)};
}

/// 2^n, where `rounded` is n + ROUNDER and the result is normal.
HELPER real powerOfTwo(real rounded) {
  return fromBits((bitsOf(rounded) << FRACTION_BITS) + bitsOf(1));
}

/// The number mantissa * 2^exponent, with a mantissa within a factor of sqrt(2) of 1.
typedef struct {
  real mantissa, exponent;
} Factors;

HELPER Factors factorNormal(real x) {
  const RealBits lowest = bitsOf(0.70710678118654752440);
  const RealBits bits = bitsOf(x) + (bitsOf(1) - lowest);
  return (Factors){fromBits((bits & FRACTION_MASK) + lowest),
                   fromBits(bits >> FRACTION_BITS | bitsOf(INTEGRAL)) - (INTEGRAL + EXPONENT_BIAS)};
}

/// For anything but a positive finite number, the mantissa is 1 and the exponent is log2(x).
HELPER Factors factor(real x) {
  Factors factors = factorNormal(x);
  if (RARE(!isPositiveNormal(x))) {
    const Factors scaled = factorNormal(x * INTEGRAL);
    const bool isSubnormal = x > 0 && x < INFINITY;
    const real special = x == 0 ? -INFINITY : x > 0 ? INFINITY : NAN;
    factors.mantissa = isSubnormal ? scaled.mantissa : 1;
    factors.exponent = isSubnormal ? scaled.exponent - FRACTION_BITS : special;
  }
  return factors;
}

// The functions that one file defines and another calls.
EXPORT real frexpFraction(real x);
EXPORT int frexpExponent(real x);
EXPORT real ldexp(real x, int exponent);
EXPORT real log(real x);
EXPORT real log1p(real x);
EXPORT real log2(real x);
EXPORT real native_exp2(real x);
EXPORT real sinpi(real x);
