// The passes that turn a linked module into a built program, as kernel_compiler.h describes it.
#pragma once

#include "abi/features.h"
#include "abi/messages.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace lanewise::compiler {

class Target;

/// What the passes work with, besides the module.
struct ProgramContext {
  const Target& target;
  const abi::FeatureSet& features;
  /// `optimize` is given. The passes fill in the rest, all but the bitcode.
  abi::Executable executable;
};

struct ProgramPass {
  const char* name;
  /// An error is for the build log.
  llvm::Error (*run)(llvm::Module& module, ProgramContext& context);
};

/// In the order in which they run.
llvm::ArrayRef<ProgramPass> programPasses();

llvm::Error runProgramPipeline(llvm::Module& module, ProgramContext& context);

} // namespace lanewise::compiler
