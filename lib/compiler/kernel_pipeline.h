// The order of the passes that compile one kernel.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

enum class Stage {
  /// On the kernel: brings in its callees.
  Inline,
  /// On the kernel, if its accesses are to be checked.
  Check,
  /// On the kernel and on each function that stays out of line, still for one work-item.
  Scalar,
  /// On the kernel: makes the chunk from which each form is cloned.
  Chunk,
  /// On the chunk, if the launch's buffers don't overlap.
  Separate,
  /// On the chunk and on what it calls, once it is decided that work-items go on lanes.
  Spread,
  /// On each form.
  Bind,
  /// On each form wider than one lane, and on each vector variant of a function.
  Vectorize,
  /// On each form of a kernel with barriers.
  Split,
  /// On each form, or on its regions.
  Rows,
  /// On code for one work-item at a time, with the loops around it, unless it must be quick to
  /// make.
  Within,
  /// On every function that is left, with the loops around it.
  Finish,
};

void runStage(Stage stage, KernelState& state);

/// Runs one of our passes by its name in the list. Returns false if there is none.
bool runKernelPass(llvm::StringRef name, KernelState& state);

/// All that Report::transformations() can name.
llvm::SmallVector<llvm::StringRef> kernelTransformations();

} // namespace lanewise::compiler
