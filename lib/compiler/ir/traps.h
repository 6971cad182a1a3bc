// A trap, or code that is marked unreachable, ends its work-item and nothing else.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Leaves `function` without traps and `unreachable`: it returns instead.
void returnFromTraps(llvm::Function& function);

/// For a function that stays out of line and can trap, makes it return a flag beside its result, on
/// which its callers trap. A new function then takes its place.
void passTrapsToCallers(llvm::Function& function);

} // namespace lanewise::compiler
