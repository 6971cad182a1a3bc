// Decides how a kernel's work-items go on lanes.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

struct Forms {
  /// Compiled only if a fast form needs it, or there is none.
  Form general;
  /// Each of these leaves what it gives up on to the one before it, and the first to `general`.
  llvm::SmallVector<Form, 2> fast;

  const Form& best() const { return fast.empty() ? general : fast.back(); }
};

/// The forms that run one work-item at a time.
Forms chooseScalarForms(const KernelState& state);

/// The forms that have work-items on lanes. Assumes a chunk whose ids are not bound yet, with
/// structured control flow.
Forms chooseVectorForms(const KernelState& state, unsigned laneDimension);

} // namespace lanewise::compiler
