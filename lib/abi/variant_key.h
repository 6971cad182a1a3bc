// What follows from the key of a variant, which is a Specialization. The cache entry does too,
// since the key is part of the job that the driver gives the worker.
#pragma once

#include "abi/kernel_code.h"

#include <string>
#include <string_view>

namespace lanewise::abi {

/// The symbol of a variant's code, such as "add.64x4x1.overlapping" or "add.256x1x1.in.1x1x1". No
/// two keys share one.
std::string variantName(std::string_view kernel, const Specialization& key);

/// Ranks the variants that could run a launch which asks for `wanted`: the lower, the better. It is
/// 0 only for the same key.
unsigned variantDistance(const Specialization& key, const Specialization& wanted);

/// Whether code that `assumes` this can run the launches that ask for `wanted`.
bool suits(const Assumptions& assumes, const Specialization& wanted);

} // namespace lanewise::abi
