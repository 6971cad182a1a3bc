// Runs the compiler's passes by name on textual IR, for the lit tests.
#include "compiler/analysis/kernel_traits.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/kernel_pipeline.h"
#include "compiler/program_pipeline.h"
#include "compiler/target/target.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;
using namespace lanewise::compiler;

namespace {

cl::opt<std::string> input(cl::Positional, cl::init("-"), cl::desc("<module>"));
cl::opt<bool> list("list", cl::desc("Print the names of the transformations of a kernel"));
cl::opt<bool> listProgram("list-program", cl::desc("Print the names of a program's passes"));
cl::opt<bool> showKernels("show-kernels", cl::desc("Print what is known of each kernel, too"));
cl::list<std::string> disabled("disable", cl::desc("A feature that the device lacks"));
cl::list<std::string> passes("run", cl::CommaSeparated,
                             cl::desc("Passes to run on each function that is not internal"));
cl::opt<std::string> cpu("cpu", cl::init("x86-64-v3"));
cl::opt<unsigned> width("width", cl::init(4));
cl::opt<unsigned> rows("rows", cl::init(1));
cl::opt<bool> unoptimized("unoptimized");
cl::opt<bool> masked("masked-form");
cl::opt<bool> speculative("speculative-form");
cl::opt<bool> refills("refilling-form");
cl::list<uint32_t> group("group", cl::CommaSeparated, cl::desc("The key's size of a group"));
cl::list<uint32_t> range("range", cl::CommaSeparated, cl::desc("The key's range"));
cl::list<uint64_t> argumentOffsets("argument-offsets", cl::CommaSeparated);

const ExitOnError orExit("lanewise-opt: ");

void show(const lanewise::abi::KernelInfo& kernel) {
  outs() << "; kernel " << kernel.name << ": argument-bytes=" << kernel.argumentBytes
         << " printf=" << kernel.usesPrintf << " attributes=" << kernel.attributes << "\n";
  for (const lanewise::abi::ArgumentInfo& argument : kernel.arguments)
    outs() << ";   argument " << argument.name << ": offset=" << argument.offset
           << " size=" << argument.size << "\n";
  const lanewise::abi::KernelTraits& traits = kernel.traits;
  outs() << ";   local-bytes=" << traits.localBytes << " private-bytes=" << traits.privateBytes
         << " sub-group-size=" << traits.subGroupSize << "\n;   groups=" << traits.usesGroups
         << " sub-groups=" << traits.usesSubGroups << " barriers=" << traits.usesBarriers
         << " loops=" << traits.hasLoops << "\n";
}

/// Runs the named passes on the whole module, if they are passes of the program pipeline.
bool runProgramPasses(Module& module, const Target& target) {
  const std::vector<std::string> lacking(disabled.begin(), disabled.end());
  const lanewise::abi::FeatureSet features(lacking);
  ProgramContext context{target, features};
  context.executable.optimize = !unoptimized;
  bool found = false;
  for (const ProgramPass& pass : programPasses()) {
    if (is_contained(passes, pass.name)) {
      orExit(pass.run(module, context));
      found = true;
    }
  }
  if (showKernels)
    for_each(context.executable.kernels, show);
  return found;
}

SmallVector<Function*> kernelsOf(Module& module) {
  SmallVector<Function*> kernels;
  for (Function& function : module)
    if (!function.isDeclaration() && !function.hasLocalLinkage())
      kernels.push_back(&function);
  return kernels;
}

void runKernelPasses(Function& function, const Target& target) {
  Optimizer optimizer(target.machine());
  const std::vector<uint64_t> offsets(argumentOffsets.begin(), argumentOffsets.end());
  KernelState state{target, optimizer, &function, analyzeKernel(function), offsets};
  state.form = {.width = width,
                .rows = rows,
                .masked = masked,
                .speculative = speculative,
                .refills = refills};
  std::copy_n(group.begin(), std::min<size_t>(group.size(), 3), state.key.groupSize.begin());
  std::copy_n(range.begin(), std::min<size_t>(range.size(), 3), state.key.range.begin());
  for (const std::string& name : passes)
    if (!runKernelPass(name, state))
      orExit(createStringError("no pass is named '" + name + "'"));
}

} // namespace

int main(int count, char** arguments) {
  const InitLLVM llvm(count, arguments);
  cl::ParseCommandLineOptions(count, arguments);
  if (list) {
    for (const StringRef name : kernelTransformations())
      outs() << name << "\n";
    return 0;
  }
  if (listProgram) {
    for (const ProgramPass& pass : programPasses())
      outs() << pass.name << "\n";
    return 0;
  }
  LLVMContext context;
  SMDiagnostic problem;
  const std::unique_ptr<Module> module = parseIRFile(input, problem, context);
  if (!module) {
    problem.print(arguments[0], errs());
    return 1;
  }
  const std::unique_ptr<Target> target = orExit(Target::create(cpu));
  if (!runProgramPasses(*module, *target)) {
    target->adopt(*module);
    for (Function& function : *module)
      if (primitiveOf(function) != Primitive::None)
        describePrimitive(function);
    for (Function* kernel : kernelsOf(*module))
      runKernelPasses(*kernel, *target);
  }
  outs() << *module;
  return verifyModule(*module, &errs()) ? 1 : 0;
}
