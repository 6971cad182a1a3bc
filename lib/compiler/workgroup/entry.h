// Builds the abi::KernelEntry, which loops over tiles and picks a form for each.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

struct CompiledForm {
  Form form;
  /// A function with BoxParameters.
  llvm::Function* box;
  /// The state of one chunk.
  Layout chunk;
};

struct Entry {
  llvm::Function* function;
  abi::CodeInfo info;
};

/// At least one of the forms is given. Tiles get the fast one, unless their size is not its own.
Entry createEntry(const KernelState& state, const llvm::Twine& name,
                  const std::optional<CompiledForm>& general,
                  const std::optional<CompiledForm>& fast);

} // namespace lanewise::compiler
