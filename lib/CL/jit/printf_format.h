// OpenCL's printf formats.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lanewise::jit {

/// Appends to `output` what a call prints, in the C locale. `words` is as abi/printf_call.h says.
/// A conversion that is malformed or doesn't suit its argument is copied as it stands, and makes
/// the result false. So does a call that prints more than abi::printfBufferBytes, which stops
/// soon after that.
bool formatPrintf(std::string& output, std::string_view format, std::span<const uint64_t> words);

} // namespace lanewise::jit
