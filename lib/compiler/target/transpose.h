// Rearranges vectors in the steps that the target is good at: by indices, and between a lane's
// elements lying side by side and one vector for each element.
#pragma once

#include "compiler/ir/vectors.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

class Target;

/// One vector for each element of a value that has `count` elements in each lane.
llvm::SmallVector<llvm::Value*> splitElements(llvm::IRBuilderBase& builder, const Target& target,
                                              llvm::Value* wide, unsigned count);

/// The reverse of splitElements().
llvm::Value* joinElements(llvm::IRBuilderBase& builder, const Target& target,
                          llvm::ArrayRef<llvm::Value*> elements);

/// `words[indices[n]]` for each n. It permutes each register of the one by each of the other, and
/// blends the results.
llvm::Value* pickWords(llvm::IRBuilderBase& builder, const Target& target, llvm::Value* words,
                       llvm::Value* indices);

/// How many neighbouring elements of one lane are worth moving at once, and transposing.
unsigned elementsPerStretch(const Target& target, uint64_t elementBytes);

} // namespace lanewise::compiler
