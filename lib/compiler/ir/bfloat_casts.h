// Conversions to and from bfloat, as integer arithmetic that vectorises and that no CPU's flushing
// of subnormals can touch. They give the same bits as the driver's helpers.
#pragma once

#include <llvm/ADT/FloatingPointMode.h>
#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

/// Whether `type` is bfloat or a vector of it.
inline bool isBfloat(const llvm::Type* type) {
  return type->getScalarType()->isBFloatTy();
}

/// Rounds integers or floating-point values to bfloat, once. `isSigned` describes integers.
llvm::Value* roundToBfloat(llvm::IRBuilder<>& builder, llvm::Value* value, bool isSigned,
                           llvm::RoundingMode mode);

/// An integer that a double holds exactly, and that rounds to any narrower type as `value` does. In
/// a large number, one sticky bit stands for all those that a double has no room for.
llvm::Value* fitInDouble(llvm::IRBuilderBase& builder, llvm::Value* value, bool isSigned);

/// Emits a conversion to or from bfloat before `cast`. Without `optimize`, rounding calls the
/// driver's helpers.
llvm::Value* lowerBfloatCast(llvm::CastInst& cast, bool optimize);

} // namespace lanewise::compiler
