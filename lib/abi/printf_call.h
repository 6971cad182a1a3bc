// How a kernel passes a printf call to the driver.
#pragma once

#include <cstdint>

namespace lanewise::abi {

/// int (void* host, const char* format, const uint64_t* words, uint64_t wordCount). For each
/// argument, `words` has a PrintfArgument and then one word for each element.
inline constexpr const char* printfSymbol = "__lw_printf";

/// The argument's actual type, so that a wrong format can't make the driver misread it.
struct PrintfArgument {
  enum class Kind : uint16_t {
    Integer, ///< Extended with zeros.
    Real,    ///< Converted to double.
    Pointer,
  };

  Kind kind;
  /// Of an element, before it was widened.
  uint16_t bits;
  uint32_t elements;
};

} // namespace lanewise::abi
