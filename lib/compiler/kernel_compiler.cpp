#include "compiler/kernel_compiler.h"

#include "compiler/ir/call_graph.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/report.h"
#include "compiler/kernel_pipeline.h"
#include "compiler/plan/choose_forms.h"
#include "compiler/plan/choose_strategy.h"
#include "compiler/target/target.h"
#include "compiler/vectorize/variants.h"
#include "compiler/workgroup/entry.h"
#include "compiler/workgroup/loops.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Erases all that `root` doesn't need, and hides the rest.
void keepOnly(Function& root) {
  Module& module = *root.getParent();
  for (const char* list : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"})
    if (GlobalVariable* variable = module.getNamedGlobal(list))
      variable->eraseFromParent();
  for (GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    if (!object.isDeclaration())
      object.setLinkage(&object == &root ? GlobalValue::ExternalLinkage
                                         : GlobalValue::InternalLinkage);
  }
  deleteUnreachable(module);
}

/// Inlines the calls in `function` that lead to code of the same kernel.
void inlineChunks(Function& function) {
  for (CallInst* call : instructionsOf<CallInst>(function)) {
    Function* callee = definedCallee(*call);
    if (!callee || callee->hasFnAttribute(Attribute::NoInline) || callee->getSubprogram())
      continue;
    // The caller says the same of its own parameters, without the cost of alias scopes.
    for (Argument& parameter : callee->args())
      parameter.removeAttr(Attribute::NoAlias);
    InlineFunctionInfo info;
    InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  }
}

void describeForm(const Form& form, const Strategy& strategy, Report& report) {
  if (strategy.scalarReason)
    return report.summary(Twine("width 1: ") + strategy.scalarReason);
  std::string text = "width " + std::to_string(form.width) + " along " + "xyz"[form.laneDimension];
  if (form.rows > 1)
    text += ", " + std::to_string(form.rows) + " rows at once along " + "xyz"[form.rowDimension];
  if (form.rows > 1 && form.transposes)
    text += ", transposed";
  if (form.refills)
    text += ", refilled as work-items leave the last loop";
  if (strategy.hasSerialLoops)
    text += ", with loops that run for one work-item at a time";
  report.summary(text + (form.masked ? ", masked" : ""));
}

Function* compileResume(const KernelState& chunk) {
  KernelState state{chunk.target, chunk.optimizer, chunk.stragglers.resume, chunk.traits};
  state.options = chunk.options;
  state.form = {.width = chunk.form.width, .masked = true, .smallRange = true};
  runStage(Stage::Bind, state);
  runStage(Stage::Vectorize, state);
  state.function->addFnAttr(Attribute::NoInline);
  return state.function;
}

/// Whether a speculative form leaves any work-items to another.
bool leavesWork(const KernelState& state) {
  const Form& form = state.form;
  const bool fillsTiles = all_of(seq(3U), [&](unsigned dimension) {
    return form.groupSize[dimension] != 0 && form.groupSize[dimension] % form.step(dimension) == 0;
  });
  return !fillsTiles ||
         any_of(instructionsOf<ReturnInst>(*state.function), [](const ReturnInst* exit) {
           return exit->getReturnValue() != ConstantInt::getTrue(exit->getContext());
         });
}

/// Compiles a kernel's forms, each only if something needs it.
class FormCompiler {
public:
  FormCompiler(const KernelState& chunk, const Forms& forms) : chunk_(chunk), forms_(forms) {}

  const std::optional<CompiledForm>& general() const { return general_; }

  const CompiledForm& compileGeneral() {
    if (!general_)
      general_ = compile(forms_.general, {});
    return *general_;
  }

  /// Compiles the last of `fast`.
  CompiledForm compileFast(ArrayRef<Form> fast) { return compile(fast.back(), fast.drop_back()); }

private:
  CompiledForm compile(const Form& form, ArrayRef<Form> fallbacks) {
    KernelState state = chunk_;
    ValueToValueMapTy copies;
    state.function = CloneFunction(state.function, copies);
    state.form = form;
    const bool isBest = &form == &forms_.best();
    if (!isBest)
      state.report = nullptr;
    runStage(Stage::Bind, state);
    if (form.width > 1)
      runStage(Stage::Vectorize, state);
    if (state.stragglers.resume)
      state.stragglers.resume = compileResume(state);
    if (state.traits.usesBarriers)
      runStage(Stage::Split, state);
    runStage(Stage::Rows, state);
    Function* fallback = nullptr;
    if (form.speculative && leavesWork(state)) {
      fallback = fallbacks.empty() ? compileGeneral().box : compileFast(fallbacks).box;
      fallback->addFnAttr(Attribute::NoInline);
    }
    state.function = createBoxFunction(state, fallback);
    inlineChunks(*state.function);
    // The best form waits for the loops over tiles.
    if (form.width == 1 && !isBest)
      runStage(Stage::Within, state);
    return {state.form, state.function, state.chunk};
  }

  const KernelState& chunk_;
  const Forms& forms_;
  std::optional<CompiledForm> general_;
};

void compileVariants(const KernelState& common, Module& module) {
  while (const std::optional<PendingVariant> variant = takePendingVariant(module)) {
    KernelState state{common.target, common.optimizer, variant->body};
    state.options = common.options;
    state.form.width = variant->width;
    runStage(Stage::Vectorize, state);
    defineVariant(*variant->declaration, *state.function);
  }
}

void runOnCallTree(Stage stage, KernelState state) {
  for (Function* function : calleesFirst(*state.function)) {
    state.function = function;
    runStage(stage, state);
  }
}

KernelState stateFor(Function& kernel, const KernelRequest& request, const Target& target,
                     Optimizer& optimizer, Report& report) {
  KernelState state{
      target,           optimizer, &kernel,         request.traits,  request.argumentOffsets,
      request.optimize, &report,   request.options, request.obstacle};
  state.key = request.specialization;
  state.options.form.quick |= !request.obstacle.empty();
  return state;
}

/// Optimises the code that runs for one work-item at a time.
void optimizeWithin(KernelState state, bool isAll) {
  for (Function* function : calleesFirst(*state.function)) {
    state.function = function;
    if (isAll || hasMark(*function, FunctionMark::Serial))
      runStage(Stage::Within, state);
  }
}

} // namespace

Error prepareKernel(Module& program, const KernelRequest& request, const Target& target,
                    Report& report) {
  Function* kernel = program.getFunction(request.kernelName);
  if (!kernel || kernel->isDeclaration() || kernel->arg_size() != request.argumentOffsets.size())
    return createStringError("the program has no kernel '" + request.kernelName +
                             "' with these arguments");
  keepOnly(*kernel);
  Optimizer optimizer(target.machine());
  KernelState state = stateFor(*kernel, request, target, optimizer, report);
  state.options.form = {};
  runStage(Stage::Inline, state);
  if (request.options.checkBounds)
    runStage(Stage::Check, state);
  keepOnly(*kernel);
  runOnCallTree(Stage::Scalar, state);
  return Error::success();
}

Expected<CompiledKernel> compileKernel(Module& program, const KernelRequest& request,
                                       const Target& target, Report& report) {
  Optimizer optimizer(target.machine());
  KernelState state =
      stateFor(*program.getFunction(request.kernelName), request, target, optimizer, report);
  runStage(Stage::Chunk, state);
  if (state.key.separateBuffers && state.obstacle.empty() && !state.isQuick())
    runStage(Stage::Separate, state);

  const Strategy strategy = chooseStrategy(state);
  if (!strategy.scalarReason)
    runOnCallTree(Stage::Spread, state);
  const Forms forms = strategy.scalarReason ? chooseScalarForms(state)
                                            : chooseVectorForms(state, strategy.laneDimension);
  FormCompiler compiler(state, forms);
  std::optional<CompiledForm> fast;
  if (!forms.fast.empty())
    fast = compiler.compileFast(forms.fast);
  if (!fast)
    compiler.compileGeneral();
  else if (state.key.raggedGroups)
    compiler.compileGeneral().box->addFnAttr(Attribute::NoInline);
  const Form& best = fast ? fast->form : forms.general;
  describeForm(best, strategy, report);
  state.function->eraseFromParent();
  compileVariants(state, program);

  const Entry entry = createEntry(state, request.entryName, compiler.general(), fast);
  inlineChunks(*entry.function);
  keepOnly(*entry.function);
  state.function = entry.function;
  optimizeWithin(state, strategy.scalarReason);
  runOnCallTree(Stage::Finish, state);

  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(program, &stream))
    return createStringError("internal error in kernel '" + request.kernelName + "': " + problems);
  return CompiledKernel{entry.info, requestFor(strategy, best), rivalsOf(state, strategy, best)};
}

} // namespace lanewise::compiler
