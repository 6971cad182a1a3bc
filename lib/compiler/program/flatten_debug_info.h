// Makes SPIR's debug information suit a debugger of the host.
#pragma once

#include "compiler/program/context.h"

namespace lanewise::compiler {

/// Takes the address spaces out of variables' locations, since all are the same memory and gdb
/// can't evaluate them. Drops linkage names, so that a kernel's body goes by its name in the
/// source.
llvm::Error flattenDebugInfo(llvm::Module& module, ProgramContext& context);

} // namespace lanewise::compiler
