// Conversions to and from the formats of abi/narrow_float.h, done on the bits. They round to
// nearest even, keep subnormals, and make a NaN quiet while keeping its sign and its payload's top
// bits.
#pragma once

#include "abi/narrow_float.h"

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

/// What to add to an exponent of `format`, in its place in a float, to get the float's.
constexpr uint32_t biasDifference(const abi::NarrowFloat& format) {
  return uint32_t(127 - format.bias()) << 23;
}

template <const abi::NarrowFloat& format>
constexpr uint16_t narrowFromFloat(float value) {
  constexpr int dropped = format.droppedBits();
  const uint32_t sign = std::bit_cast<uint32_t>(value) >> 31 ? format.signBit() : 0;
  const uint32_t magnitude = std::bit_cast<uint32_t>(value) & 0x7fffffff;
  const int exponent = int(magnitude >> 23) - 127 + format.bias();
  if (magnitude > 0x7f800000)
    return sign | format.quietNan() | (magnitude >> dropped & format.mantissaMask());
  if (exponent > 0 || format.isTopOfFloat())
    return sign | std::min(shiftRightToEven(magnitude - biasDifference(format), dropped),
                           format.overflow());
  return sign |
         shiftRightToEven((magnitude & 0x7fffff) | 0x800000, std::min(dropped + 1 - exponent, 25));
}

template <const abi::NarrowFloat& format>
constexpr float floatFromNarrow(uint16_t encoding) {
  const uint32_t sign = encoding & format.signBit() ? 0x80000000 : 0;
  const uint32_t magnitude = encoding & format.magnitudeMask();
  const uint32_t shifted = magnitude << format.droppedBits();
  if (format.isNan(encoding))
    return std::bit_cast<float>(sign | 0x7fc00000 | shifted);
  if (magnitude > format.largestFinite())
    return std::bit_cast<float>(sign | 0x7f800000);
  if (magnitude > format.mantissaMask() || format.isTopOfFloat())
    return std::bit_cast<float>(sign | (shifted + biasDifference(format)));
  const auto smallest =
      std::bit_cast<float>(biasDifference(format) - ((format.mantissaBits - 1) << 23));
  return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(float(magnitude) * smallest));
}

} // namespace lanewise::jit
