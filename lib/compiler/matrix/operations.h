// The calls that stand for matrix instructions between the SPIR-V rewrite and the lowering.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler::matrix {

/// A `witness` is an undefined matrix that is only there for its type.
enum class Operation : uint8_t {
  None,
  /// `matrix (pointer, stride, bytes in a unit of stride, is column-major)`
  Load,
  /// The operands of Load, and then the matrix.
  Store,
  /// `matrix (a, b, c, spv::CooperativeMatrixOperandsMask)`
  MultiplyAdd,
  /// `matrix (matrix, is signed)`: the same values as floats.
  Widen,
  /// `scalar ()`: stands for each component of one operand of a Map.
  Component,
  /// `matrix (scalar, [matrix, its Component]...)`: evaluates the scalar for each component.
  Map,
  /// `i32 (witness)`
  Length,
  /// `scalar (matrix, index)`
  Extract,
  /// `matrix (matrix, index, scalar)`
  Insert,
  /// `pointer (witness, index, pointer to a matrix)`
  ComponentPointer,
};

/// How the names of an operation's functions start. Anything may follow.
std::string namePrefix(Operation operation);
Operation operationOf(const llvm::Value* value);
llvm::CallInst* createOperation(llvm::IRBuilderBase& builder, Operation operation, llvm::Type* type,
                                llvm::ArrayRef<llvm::Value*> operands);

bool isMatrix(const llvm::Type* type);
/// Whether `type` is a matrix or has one among its members.
bool holdsMatrix(const llvm::Type* type);

/// A matrix in memory, which is called a tile, is its rows one after another.
struct TileShape {
  /// Takes a matrix type.
  explicit TileShape(const llvm::Type* type);

  unsigned components() const { return rows * columns; }
  unsigned componentBytes() const { return component->getScalarSizeInBits() / 8; }
  unsigned bytes() const { return components() * componentBytes(); }

  llvm::Type* component;
  unsigned rows;
  unsigned columns;
};

} // namespace lanewise::compiler::matrix
