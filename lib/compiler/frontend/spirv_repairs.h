// Mends the known faults of the translator, and of the tools that write SPIR-V.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise::compiler {

/// Takes the translator's output, before it is verified.
void repairTranslation(llvm::Module& module);

} // namespace lanewise::compiler
