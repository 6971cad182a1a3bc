// An address as a scalar plus an index times a scale, which the CPU adds up itself.
#pragma once

#include "compiler/analysis/shape_analysis.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

struct IndexedAddress {
  static std::optional<IndexedAddress> of(const ShapeAnalysis& shapes, llvm::Value* pointer);

  /// The two sides of an index `ids ^ flips`, where the ids count up by one.
  std::optional<std::pair<llvm::Value*, llvm::Value*>> butterfly(const ShapeAnalysis& shapes) const;

  /// Emits `base + indices * scale`, for one index or a vector of them.
  llvm::Value* at(llvm::IRBuilderBase& builder, llvm::Value* base, llvm::Value* indices) const;

  llvm::Value* index;
  uint64_t scale;
  bool isSigned;
  llvm::Value* root;
  llvm::APInt offset;
  llvm::SmallVector<std::pair<llvm::Value*, llvm::APInt>, 4> uniformTerms;
};

} // namespace lanewise::compiler
