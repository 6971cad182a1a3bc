// Decides how a kernel's work-items go on lanes.
#pragma once

#include "compiler/kernel_pass.h"

#include <optional>

namespace lanewise::compiler {

struct Forms {
  Form general;
  std::optional<Form> fast;
};

/// Assumes a chunk whose ids are not bound yet, with structured control flow.
Forms chooseForms(const KernelState& state, const abi::Specialization& specialization);

} // namespace lanewise::compiler
