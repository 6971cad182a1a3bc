// Takes out of a SPIR-V module the instructions that mean nothing, where the translator can't skip
// them.
#pragma once

#include "abi/spirv_module.h"

namespace lanewise::compiler {

/// The bytes of `module`, which has no fault, in this machine's byte order. They lack the
/// non-semantic instruction sets other than debug information, which the translator refuses, and
/// line numbers before a function's first block, on which it never returns.
std::string stripInertInstructions(const abi::SpirvModule& module);

} // namespace lanewise::compiler
