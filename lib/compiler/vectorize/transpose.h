// Converts between a lane's elements lying side by side and one vector for each element.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

class Target;

/// One vector for each element of a value that has `count` elements in each lane.
llvm::SmallVector<llvm::Value*> splitElements(llvm::IRBuilderBase& builder, const Target& target,
                                              llvm::Value* wide, unsigned count);

/// The reverse of splitElements().
llvm::Value* joinElements(llvm::IRBuilderBase& builder, const Target& target,
                          llvm::ArrayRef<llvm::Value*> elements);

llvm::Value* concatenate(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> vectors);

/// How many neighbouring elements of one lane are worth moving at once, and transposing.
unsigned elementsPerStretch(const Target& target, uint64_t elementBytes);

} // namespace lanewise::compiler
