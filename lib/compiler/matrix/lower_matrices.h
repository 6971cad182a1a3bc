// The program-level pass for cooperative matrices.
#pragma once

#include "compiler/program/context.h"

namespace lanewise::compiler {

/// Assumes an adopted module, from rewriteMatrixInstructions(). Leaves no matrix type or operation:
/// a matrix is a tile of which a sub-group has one copy. May add arithmetic on bfloat.
llvm::Error lowerMatrices(llvm::Module& module, ProgramContext& context);

} // namespace lanewise::compiler
