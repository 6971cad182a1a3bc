#include "compiler/ir/optimizer.h"

#include "compiler/ir/primitives.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Local memory overlaps no other kind. Global and constant pointers can name the same buffer, and
/// a private pointer can be a plain one that the built-in library made from either.
struct LocalMemoryAliases : AnalysisInfoMixin<LocalMemoryAliases> {
  struct Result : AAResultBase {
    Result() = default;

    static AliasResult alias(const MemoryLocation& a, const MemoryLocation& b, AAQueryInfo&,
                             const Instruction*) {
      auto apart = [](const MemoryLocation& local, const MemoryLocation& other) {
        const unsigned space = other.Ptr->getType()->getPointerAddressSpace();
        return local.Ptr->getType()->getPointerAddressSpace() == LocalSpace &&
               (space == GlobalSpace || space == ConstantSpace);
      };
      return apart(a, b) || apart(b, a) ? AliasResult::NoAlias : AliasResult::MayAlias;
    }
  };

  static Result run(Function&, FunctionAnalysisManager&) { return Result(); }

  static inline AnalysisKey Key;
};

struct OwnPass {
  StringRef label;

  StringRef name() const { return label; }
  static bool isRequired() { return true; }
};

} // namespace

struct Optimizer::State {
  explicit State(TargetMachine& machine) : builder(&machine, {}, std::nullopt, &callbacks) {
    printing.registerCallbacks(callbacks);
    timing.registerCallbacks(callbacks);
  }

  PrintIRInstrumentation printing;
  TimePassesHandler timing;
  PassInstrumentationCallbacks callbacks;
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

Optimizer::Optimizer(TargetMachine& machine) : state_(std::make_unique<State>(machine)) {
  auto& [printing, timing, callbacks, builder, loops, functions, components, modules] = *state_;
  // Kernels have no C library, so no pass may recognise or invent a call into one.
  TargetLibraryInfoImpl library(machine.getTargetTriple());
  library.disableAllFunctions();
  functions.registerPass([&] { return TargetLibraryAnalysis(library); });
  functions.registerPass([] { return LocalMemoryAliases(); });
  functions.registerPass([this] {
    AAManager aliases = state_->builder.buildDefaultAAPipeline();
    aliases.registerFunctionAnalysis<LocalMemoryAliases>();
    return aliases;
  });
  builder.registerPipelineParsingCallback(
      [](StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (name != "resolve-generic")
          return false;
        passes.addPass(InferAddressSpacesPass(GenericSpace));
        return true;
      });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
}

Optimizer::~Optimizer() = default;

void Optimizer::run(Function& function, StringRef pipeline) {
  FunctionPassManager passes;
  cantFail(state_->builder.parsePassPipeline(passes, pipeline));
  forget();
  passes.run(function, state_->functions);
  forget();
}

void Optimizer::instrument(StringRef name, const Module& module, function_ref<void()> pass) {
  state_->callbacks.addClassToPassName(name, name);
  const PassInstrumentation instrumentation(&state_->callbacks);
  instrumentation.runBeforePass(OwnPass{name}, module);
  pass();
  instrumentation.runAfterPass(OwnPass{name}, module, PreservedAnalyses::none());
}

Optimizer::Analyses Optimizer::analyze(Function& function) {
  forget();
  return {state_->functions.getResult<AAManager>(function),
          state_->functions.getResult<LoopAnalysis>(function),
          state_->functions.getResult<ScalarEvolutionAnalysis>(function)};
}

void Optimizer::forget() {
  state_->functions.clear();
}

} // namespace lanewise::compiler
