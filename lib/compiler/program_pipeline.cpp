#include "compiler/program_pipeline.h"

#include "compiler/analysis/kernel_traits.h"
#include "compiler/builtins/link_builtins.h"
#include "compiler/matrix/lower_matrices.h"
#include "compiler/program/flatten_debug_info.h"
#include "compiler/program/passes.h"
#include "compiler/target/target.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

Error adoptTarget(Module& module, ProgramContext& context) {
  context.target.adopt(module);
  return Error::success();
}

Error linkLibrary(Module& module, ProgramContext& context) {
  return linkBuiltins(module, context.target);
}

Error analyzeKernels(Module& module, ProgramContext& context) {
  for (abi::KernelInfo& kernel : context.executable.kernels)
    kernel.traits = analyzeKernel(*module.getFunction(kernel.name));
  return Error::success();
}

constexpr ProgramPass passes[] = {
    {"remove-unused", removeUnused},
    {"check-doubles", checkDoubles},
    {"describe-kernels", describeKernels},
    {"adopt-target", adoptTarget},
    {"flatten-debug-info", flattenDebugInfo},
    {"narrow-component-stores", narrowComponentStores},
    {"lower-empty-assembly", lowerEmptyAssembly},
    {"unfold-recursion", unfoldRecursion},
    {"lower-matrices", lowerMatrices},
    {"widen-bfloat", widenBfloat},
    {"link-builtins", linkLibrary},
    {"lower-printf", lowerPrintf},
    {"lower-bfloat", lowerBfloat},
    {"check-calls", checkCalls},
    {"analyze-kernels", analyzeKernels},
    {"extract-variables", extractVariables},
};

} // namespace

ArrayRef<ProgramPass> programPasses() {
  return passes;
}

Error runProgramPipeline(Module& module, ProgramContext& context) {
  for (const ProgramPass& pass : passes)
    if (Error error = pass.run(module, context))
      return error;
  return Error::success();
}

} // namespace lanewise::compiler
