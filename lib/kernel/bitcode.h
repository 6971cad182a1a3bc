// The built-in library, compiled from the OpenCL C in this folder.
#pragma once

#include <string_view>

namespace lanewise::kernel {

/// One LLVM module for spir64.
std::string_view bitcode();

} // namespace lanewise::kernel
