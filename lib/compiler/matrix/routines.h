// Generates the vector code that a sub-group runs once, for one shape and type, to move or multiply
// tiles. Each routine is a shared function, as in primitives.h, that takes plain pointers.
#pragma once

#include "compiler/matrix/operations.h"

namespace lanewise::compiler {
class Target;
} // namespace lanewise::compiler

namespace lanewise::compiler::matrix {

/// A copy of `lines` runs of `length` components each. Both are multiples of 8.
struct Transfer {
  unsigned lines;
  unsigned length;
  llvm::Type* from;
  /// The same type, which keeps every bit, or float.
  llvm::Type* to;
  /// Describes integers that become floats.
  bool isSigned = false;
  /// Whether the destination has `length` runs of `lines` components.
  bool transposes = false;
};

/// `void (destination, its stride, source, its stride)`, with strides in bytes.
llvm::Function* transferRoutine(llvm::Module& module, const Transfer& transfer);

/// `void (result, a, b, c)`. The factors are tiles of float or double. The result is the tile `c`
/// itself, or overlaps no operand. `flags` is a spv::CooperativeMatrixOperandsMask.
llvm::Function* multiplyAddRoutine(llvm::Module& module, const Target& target, const TileShape& a,
                                   const TileShape& c, uint32_t flags);

} // namespace lanewise::compiler::matrix
