// Takes SPV_KHR_cooperative_matrix out of the translator's hands. It crashes on several of the
// instructions, and drops the pointee type that a stride is counted in.
#pragma once

#include "abi/spirv_module.h"

#include <llvm/Support/Error.h>

namespace lanewise::compiler {

/// Assumes a module that the gate has passed, with its constants folded. Returns its bytes, in
/// which matrix types have plain constants for their parameters, and whatever looks inside a matrix
/// is a call as in operations.h. An error names the scope, shape or type that the device doesn't
/// support.
llvm::Expected<std::string> rewriteMatrixInstructions(const abi::SpirvModule& module);

} // namespace lanewise::compiler
