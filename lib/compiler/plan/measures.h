// What the estimates of the plan ask about instructions and loops.
#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/target/costs.h"

namespace lanewise::compiler {

/// Whether `value` takes a vector when work-items are on lanes.
bool isVector(const ShapeAnalysis& shapes, const llvm::Value* value);

/// The bytes between neighbours' addresses if they are affine, and else 0. A stride that only shows
/// at run time counts as large.
uint64_t strideOf(const ShapeAnalysis& shapes, const llvm::Instruction& access);

/// Whether lanes part at the end of `block` by what they have computed, not by their ids.
bool branchesOnData(const ShapeAnalysis& shapes, const llvm::BasicBlock& block);

/// The longest chain of dependent instructions from one of the first block's phis that `counts`
/// back to one, in cycles.
unsigned recurrenceCycles(llvm::ArrayRef<const llvm::BasicBlock*> loop,
                          const Costs::Latency& cycles,
                          llvm::function_ref<bool(const llvm::PHINode&)> counts);

/// The longest chain of any start and end. `blocks` are in the order in which they run.
unsigned longestChain(llvm::ArrayRef<const llvm::BasicBlock*> blocks, const Costs::Latency& cycles);

} // namespace lanewise::compiler
