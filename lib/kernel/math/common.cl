// Common and geometric functions.
#include "kernel/math/real.h"

typedef real real2 __attribute__((ext_vector_type(2)));
typedef real real3 __attribute__((ext_vector_type(3)));
typedef real real4 __attribute__((ext_vector_type(4)));

EXPORT __attribute__((const)) real rsqrt(real x);

EXPORT real degrees(real radians) {
  return radians * 57.295779513082320877;
}

EXPORT real radians(real degrees) {
  return degrees * 0.017453292519943295769;
}

EXPORT real mix(real x, real y, real weight) {
  return mad(y - x, weight, x);
}

EXPORT real step(real edge, real x) {
  return x < edge ? 0 : 1;
}

EXPORT real smoothstep(real low, real high, real x) {
  const real t = atMost(atLeast((x - low) / (high - low), 0), 1);
  return t * t * mad(t, -2, 3);
}

EXPORT real sign(real x) {
  return isNan(x) ? 0 : x == 0 ? x : copysign(1, x);
}

EXPORT real3 cross(real3 a, real3 b) {
  return (real3)(mad(a.y, b.z, -(a.z * b.y)), mad(a.z, b.x, -(a.x * b.z)),
                 mad(a.x, b.y, -(a.y * b.x)));
}

EXPORT real4 cross(real4 a, real4 b) {
  return (real4)(cross(a.xyz, b.xyz), 0);
}

// The helpers use the first `count` elements of a vector.

HELPER real sumOfSquares(real4 v, int count) {
  real sum = v.x * v.x;
#pragma unroll
  for (int index = 1; index < count; ++index)
    sum = mad(v[index], v[index], sum);
  return sum;
}

/// Whether a sum of squares has neither overflowed nor lost digits to underflow.
HELPER bool isSafeSum(real sum) {
  return sum > BY_TYPE(0x1p-100, 0x1p-960) && sum < INFINITY;
}

/// A power of two that makes a vector's sum of squares safe. Scaling down any further would
/// cost the small elements of a direction their digits.
HELPER real rescalingFor(real sum) {
  return sum > 1 ? BY_TYPE(0x1p-65, 0x1p-513) : BY_TYPE(0x1p100, 0x1p600);
}

HELPER real lengthOf(real4 v, int count) {
  const real sum = sumOfSquares(v, count);
  real length = sqrt(sum);
  if (RARE(!isSafeSum(sum)))
    length = sqrt(sumOfSquares(v * rescalingFor(sum), count)) / rescalingFor(sum);
  return length;
}

HELPER real4 directionOf(real4 v, int count) {
  real sum = sumOfSquares(v, count);
  if (RARE(!isSafeSum(sum))) {
    v *= rescalingFor(sum);
    // Only the infinite elements of a vector that has any decide its direction.
    const bool isInfinite = sumOfSquares(v, count) == INFINITY;
#pragma unroll
    for (int index = 0; index < count; ++index)
      v[index] = isInfinite ? copysign(isFinite(v[index]) ? 0 : 1, v[index]) : v[index];
    sum = sumOfSquares(v, count);
    sum = sum == 0 ? 1 : sum;
  }
  return v * rsqrt(sum);
}

HELPER real4 roughDirectionOf(real4 v, int count) {
  const real sum = sumOfSquares(v, count);
  return v * rsqrt(sum == 0 ? 1 : sum);
}

EXPORT real hypot(real x, real y) {
  const real length = lengthOf((real4)(x, y, 0, 0), 2);
  return fabs(x) == INFINITY || fabs(y) == INFINITY ? INFINITY : length;
}

/// PADDED is `v` with four elements, and ELEMENTS picks the original ones from it.
#define DEFINE_GEOMETRY(T, COUNT, PADDED, ELEMENTS)                                                \
  EXPORT real length(T v) {                                                                        \
    return lengthOf(PADDED, COUNT);                                                                \
  }                                                                                                \
  EXPORT real distance(T a, T b) {                                                                 \
    return length(a - b);                                                                          \
  }                                                                                                \
  EXPORT T normalize(T v) {                                                                        \
    return directionOf(PADDED, COUNT).ELEMENTS;                                                    \
  }                                                                                                \
  EXPORT real fast_length(T v) {                                                                   \
    return sqrt(sumOfSquares(PADDED, COUNT));                                                      \
  }                                                                                                \
  EXPORT real fast_distance(T a, T b) {                                                            \
    return fast_length(a - b);                                                                     \
  }                                                                                                \
  EXPORT T fast_normalize(T v) {                                                                   \
    return roughDirectionOf(PADDED, COUNT).ELEMENTS;                                               \
  }
DEFINE_GEOMETRY(real, 1, (real4)v, x)
DEFINE_GEOMETRY(real2, 2, v.xyxy, xy)
DEFINE_GEOMETRY(real3, 3, v.xyzz, xyz)
DEFINE_GEOMETRY(real4, 4, v, xyzw)
