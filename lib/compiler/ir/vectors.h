// Helpers for vector types, and for cutting vectors up and joining them.
#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

/// The members of a struct or an array.
unsigned memberCount(const llvm::Type* aggregate);

/// The type that holds one `type` for each lane. A vector's elements stay side by side, lane after
/// lane, and an aggregate becomes an aggregate of vectors.
llvm::Type* widenType(llvm::Type* type, unsigned width);

/// 1 for a scalar.
unsigned elementCount(const llvm::Type* type);

llvm::Value* slice(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned first,
                   unsigned count);

/// Calls `emit` on `count` elements of each of `vectors` at a time, and concatenates the results.
llvm::Value* mapSlices(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> vectors,
                       unsigned count,
                       llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> emit);

llvm::Value* concatenate(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> vectors);

} // namespace lanewise::compiler
