// Brings a function's matrices into the open, where each can be given a tile.
#pragma once

#include <llvm/Support/Error.h>

namespace llvm {
class Function;
} // namespace llvm

namespace lanewise::compiler {
class Target;
} // namespace lanewise::compiler

namespace lanewise::compiler::matrix {

/// Assumes that no matrix crosses a call, apart from those of operations.h. Leaves each matrix the
/// result of an operation, a phi or a load, and used only by those and by stores. A constant one
/// remains only as a witness or an undefined input of a phi. The matrix members of aggregates mean
/// nothing any more, and the factors of a multiply-add are float or double.
llvm::Error exposeMatrices(llvm::Function& function, const Target& target);

} // namespace lanewise::compiler::matrix
