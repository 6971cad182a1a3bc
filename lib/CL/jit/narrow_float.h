// Conversions to and from the 16-bit floating-point types, done on the bits. They round to nearest
// even, keep subnormals, and make a NaN quiet while keeping its sign and its payload's top bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace lanewise::jit {

/// Truncates to float and sets the last bit if that lost anything. Rounding the result to a type
/// with at least two bits fewer gives what rounding `value` directly would.
constexpr float roundToOdd(double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const auto sign = uint32_t(bits >> 32) & 0x80000000;
  const uint64_t fraction = bits & ((uint64_t{1} << 52) - 1);
  const int biased = int(bits >> 52) & 0x7ff;
  const int exponent = biased - 1023 + 127;
  if (biased == 0x7ff)
    return std::bit_cast<float>(sign | 0x7f800000 | uint32_t(fraction >> 29) | (fraction != 0));
  if (exponent >= 0xff)
    return std::bit_cast<float>(sign | 0x7f7fffff);
  const uint64_t significand = fraction | uint64_t{biased != 0} << 52;
  const int shift = std::min(29 + std::max(1 - exponent, 0), 63);
  const bool inexact = significand << (64 - shift) != 0;
  // The significand's leading bit adds one to the exponent.
  const auto kept = uint32_t(std::max(exponent - 1, 0) << 23) + uint32_t(significand >> shift);
  return std::bit_cast<float>(sign | kept | inexact);
}

constexpr uint32_t shiftRightToEven(uint32_t value, int shift) {
  return (value + (1U << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

constexpr uint16_t bfloatFromFloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  if ((bits & 0x7fffffff) > 0x7f800000)
    return bits >> 16 | 0x40;
  return shiftRightToEven(bits, 16);
}

constexpr uint16_t halfFromFloat(float value) {
  const uint32_t sign = std::bit_cast<uint32_t>(value) >> 16 & 0x8000;
  const uint32_t magnitude = std::bit_cast<uint32_t>(value) & 0x7fffffff;
  const int exponent = int(magnitude >> 23) - 127 + 15;
  if (magnitude > 0x7f800000)
    return sign | 0x7e00 | (magnitude >> 13 & 0x3ff);
  if (exponent > 0)
    return sign | std::min(shiftRightToEven(magnitude - ((127 - 15) << 23), 13), 0x7c00U);
  return sign | shiftRightToEven((magnitude & 0x7fffff) | 0x800000, std::min(14 - exponent, 25));
}

constexpr float floatFromHalf(uint16_t half) {
  const uint32_t sign = uint32_t(half & 0x8000) << 16;
  const uint32_t magnitude = half & 0x7fff;
  if (magnitude >= 0x7c00)
    return std::bit_cast<float>(sign | 0x7f800000 | magnitude << 13 | (magnitude > 0x7c00) << 22);
  if (magnitude >= 0x400)
    return std::bit_cast<float>(sign | ((magnitude << 13) + ((127 - 15) << 23)));
  return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(float(magnitude) * 0x1p-24F));
}

} // namespace lanewise::jit
