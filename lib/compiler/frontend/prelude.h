// What every OpenCL C source starts with.
#pragma once

#include "abi/features.h"

namespace lanewise::compiler {

/// The device's macros, the language's types, and the built-in functions that Clang's own table
/// lacks.
std::string makePrelude(const abi::FeatureSet& features);

} // namespace lanewise::compiler
