// The passes that turn a linked module into a built program, as kernel_compiler.h describes it.
#pragma once

#include "compiler/program/context.h"

#include <llvm/ADT/ArrayRef.h>

namespace lanewise::compiler {

struct ProgramPass {
  const char* name;
  /// An error is for the build log.
  llvm::Error (*run)(llvm::Module& module, ProgramContext& context);
};

/// In the order in which they run.
llvm::ArrayRef<ProgramPass> programPasses();

llvm::Error runProgramPipeline(llvm::Module& module, ProgramContext& context);

} // namespace lanewise::compiler
