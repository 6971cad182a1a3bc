// The shape of control flow that the analyses and the vectoriser assume.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

/// Both a pass, and what other passes call after they have changed branches.
void structureControlFlow(KernelState& state);

/// Whether `function` is as structureControlFlow() leaves it.
bool isStructured(llvm::Function& function);

} // namespace lanewise::compiler
