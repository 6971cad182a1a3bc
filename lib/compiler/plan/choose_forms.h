// Decides how a kernel's work-items go on lanes.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

struct Forms {
  Form general;
  /// Each of these leaves what it gives up on to the one before it, and the first to `general`.
  llvm::SmallVector<Form, 2> fast;
};

/// Assumes a chunk whose ids are not bound yet, with structured control flow.
Forms chooseForms(const KernelState& state, const abi::Specialization& specialization);

} // namespace lanewise::compiler
