// Inverse trigonometric functions. `halfTurn` is the unit of the result: pi, or 1.
#include "kernel/math/real.h"

HELPER real inUnit(real radians, real halfTurn) {
  return halfTurn == 1 ? radians * INVERSE_PI : radians;
}

/// asin(size) up to 1/2, and acos(size) / 2 above it.
HELPER real foldedArcSine(real size, real halfTurn) {
  const real square = size > 0.5 ? mad(size, -0.5, 0.5) : size * size;
  const real root = sqrt(square);
  const real sine = size > 0.5 ? root : size;
  return inUnit(mad(sine * square, POLYNOMIAL(asinTerms, square), sine), halfTurn);
}

HELPER real arcSine(real x, real halfTurn) {
  const real angle = foldedArcSine(fabs(x), halfTurn);
  return copysign(fabs(x) > 0.5 ? mad(angle, -2, 0.5 * halfTurn) : angle, x);
}

HELPER real arcCosine(real x, real halfTurn) {
  const real angle = copysign(foldedArcSine(fabs(x), halfTurn), x);
  return fabs(x) > 0.5 ? mad(angle, 2, x < 0 ? halfTurn : 0) : 0.5 * halfTurn - angle;
}

/// The angle of a point in the first quadrant, measured from the nearest axis or from the diagonal.
/// Programs compute pi as 4 atan(1), and get it exactly.
HELPER real quadrantAngle(real y, real x, real halfTurn) {
  const real low = y > x ? x : y;
  const real high = y > x ? y : x;
  const bool isDiagonal = low > 0.41421356237309504880 * high;
  const real slope = (low - (isDiagonal ? high : 0)) / (high + (isDiagonal ? low : 0));
  const real square = slope * slope;
  const real offset = inUnit(mad(slope * square, POLYNOMIAL(atanTerms, square), slope), halfTurn);
  const real angle = offset + (isDiagonal ? 0.25 * halfTurn : 0);
  return y > x ? 0.5 * halfTurn - angle : angle;
}

HELPER real planeAngle(real y, real x, real halfTurn) {
  real height = fabs(y);
  real width = fabs(x);
  if (RARE(!isPositiveNormal(height + width))) {
    const real scaling = height + width > 1 ? 0.5 : INTEGRAL;
    const bool isOnDiagonal = height == width;
    height = isOnDiagonal ? (y == 0 ? 0 : 1) : height * scaling;
    width = isOnDiagonal ? 1 : width * scaling;
  }
  const real angle = quadrantAngle(height, width, halfTurn);
  return copysign(hasSignBit(x) ? halfTurn - angle : angle, y);
}

EXPORT real asin(real x) {
  return arcSine(x, PI);
}

EXPORT real asinpi(real x) {
  return arcSine(x, 1);
}

EXPORT real acos(real x) {
  return arcCosine(x, PI);
}

EXPORT real acospi(real x) {
  return arcCosine(x, 1);
}

EXPORT real atan(real x) {
  return copysign(quadrantAngle(fabs(x), 1, PI), x);
}

EXPORT real atanpi(real x) {
  return copysign(quadrantAngle(fabs(x), 1, 1), x);
}

EXPORT real atan2(real y, real x) {
  return planeAngle(y, x, PI);
}

EXPORT real atan2pi(real y, real x) {
  return planeAngle(y, x, 1);
}
