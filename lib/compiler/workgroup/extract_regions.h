// Makes a function of each region of a chunk's code.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace lanewise::compiler {

class Optimizer;

/// `starts` are the entry block of a chunk and the blocks after its cuts, across which no value is
/// live. Each function runs from one of them to the next, and returns that one's position. It lacks
/// those of `saves` that would only put back what it has restored.
llvm::SmallVector<llvm::Function*>
extractRegions(llvm::ArrayRef<llvm::BasicBlock*> starts,
               const llvm::DenseSet<const llvm::Instruction*>& saves, Optimizer& optimizer);

} // namespace lanewise::compiler
