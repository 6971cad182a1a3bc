// A guess at how often code runs, for the vectoriser's cost estimates.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <cmath>

namespace lanewise::compiler {

inline constexpr double tripsPerLoop = 32;

/// Runs of `block` for each work-item.
inline double estimatedFrequency(const llvm::LoopInfo& loops, const llvm::BasicBlock& block) {
  return std::pow(tripsPerLoop, std::min(loops.getLoopDepth(&block), 8U));
}

/// The share of work-items for which `condition` holds.
double chanceOf(const llvm::Value* condition);

using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock*, 8>;

/// The blocks that only seldom-taken branches lead to, as when a search finds its key. The exit of
/// a loop is no such branch.
BlockSet rareBlocks(const llvm::Function& function);

} // namespace lanewise::compiler
