// The one table of floating-point formats narrower than float.
#pragma once

#include <cstdint>
#include <string_view>

namespace lanewise::abi {

/// What the encodings with the highest exponent mean.
enum class Specials : uint8_t {
  Ieee,    ///< Infinity if the mantissa is 0, and otherwise NaN.
  OnlyNan, ///< NaN if the mantissa is all ones, and otherwise numbers. There is no infinity.
};

/// A sign, a biased exponent and a mantissa, from the top bit down. Every format has subnormals.
/// The encodings that the methods give have a clear sign bit.
struct NarrowFloat {
  std::string_view name;
  unsigned exponentBits;
  /// Not counting the leading bit, which is not stored.
  unsigned mantissaBits;
  Specials specials;

  constexpr unsigned bits() const { return 1 + exponentBits + mantissaBits; }
  constexpr int bias() const { return (1 << (exponentBits - 1)) - 1; }
  /// How many more bits of mantissa a float has.
  constexpr unsigned droppedBits() const { return 23 - mantissaBits; }
  /// The exponent is a float's, so an encoding is the top of the float with the same value.
  constexpr bool isTopOfFloat() const { return exponentBits == 8 && hasInfinity(); }
  constexpr bool hasInfinity() const { return specials == Specials::Ieee; }

  constexpr uint32_t signBit() const { return 1U << (bits() - 1); }
  constexpr uint32_t magnitudeMask() const { return signBit() - 1; }
  constexpr uint32_t mantissaMask() const { return (1U << mantissaBits) - 1; }
  constexpr uint32_t exponentMask() const { return magnitudeMask() & ~mantissaMask(); }

  /// What a number that is too large rounds to: infinity or, if there is none, NaN.
  constexpr uint32_t overflow() const { return hasInfinity() ? exponentMask() : magnitudeMask(); }
  constexpr uint32_t largestFinite() const { return overflow() - 1; }
  constexpr uint32_t quietNan() const { return overflow() | 1U << (mantissaBits - 1); }
  constexpr bool isNan(uint32_t encoding) const {
    return (encoding & magnitudeMask()) >= overflow() + hasInfinity();
  }
};

inline constexpr NarrowFloat float16{"half", 5, 10, Specials::Ieee};
inline constexpr NarrowFloat bfloat16{"bfloat16", 8, 7, Specials::Ieee};

} // namespace lanewise::abi
