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

/// The angle of a point in the first quadrant.
HELPER real quadrantAngle(real y, real x, real halfTurn) {
  const bool isSteep = y > x;
  const real slope = (isSteep ? x : y) / (isSteep ? y : x);
  const real square = slope * slope;
  const real angle = inUnit(mad(slope * square, POLYNOMIAL(atanTerms, square), slope), halfTurn);
  // Programs compute pi as 4 atan(1), so the diagonal is exact. It also covers two infinities.
  return x == y ? 0.25 * halfTurn : isSteep ? 0.5 * halfTurn - angle : angle;
}

HELPER real planeAngle(real y, real x, real halfTurn) {
  const real general = quadrantAngle(fabs(y), fabs(x), halfTurn);
  const real angle = x == 0 && y == 0 ? 0 : general;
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
