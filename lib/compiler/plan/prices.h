// Estimates the time that a work-item takes, with others on lanes beside it and without.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

/// In cycles, for one work-item.
struct Price {
  /// One work-item at a time, with its own vectors and loops on the lanes.
  double within = 0;
  /// Work-items on lanes.
  double across = 0;
  /// The same, but with the loops that cost less without lanes run for one after another.
  double mixed = 0;
};

struct Prices {
  Price kernel;
  /// The headers of those loops.
  llvm::SmallVector<llvm::BasicBlock*> serialLoops;
};

/// Assumes a chunk whose ids are not bound yet, with structured control flow.
Prices estimatePrices(const KernelState& state, unsigned laneDimension);

} // namespace lanewise::compiler
