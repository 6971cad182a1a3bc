#include "compiler/kernel_compiler.h"

#include "compiler/analysis/kernel_traits.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/report.h"
#include "compiler/kernel_pipeline.h"
#include "compiler/plan/choose_forms.h"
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

void describeForm(const Form& form, Report& report) {
  std::string text = "width " + std::to_string(form.width) + " along " + "xyz"[form.laneDimension];
  if (form.rows > 1)
    text += ", " + std::to_string(form.rows) + " rows at once along " + "xyz"[form.rowDimension];
  if (form.rows > 1 && form.transposes)
    text += ", transposed";
  if (form.refills)
    text += ", refilled as work-items leave the last loop";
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

CompiledForm compileForm(KernelState state, const Form& form, Function* general) {
  ValueToValueMapTy copies;
  state.function = CloneFunction(state.function, copies);
  state.form = form;
  runStage(Stage::Bind, state);
  if (form.width > 1)
    runStage(Stage::Vectorize, state);
  if (state.stragglers.resume)
    state.stragglers.resume = compileResume(state);
  if (state.traits.usesBarriers)
    runStage(Stage::Split, state);
  runStage(Stage::Rows, state);
  if (state.report && form.width > 1)
    describeForm(state.form, *state.report);
  Function* box = createBoxFunction(state, general);
  inlineChunks(*box);
  return {state.form, box, state.chunk};
}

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

} // namespace

Expected<abi::CodeInfo> compileKernel(Module& program, const KernelRequest& request,
                                      const Target& target, Report& report) {
  Function* kernel = program.getFunction(request.kernelName);
  if (!kernel || kernel->isDeclaration() || kernel->arg_size() != request.argumentOffsets.size())
    return createStringError("the program has no kernel '" + request.kernelName +
                             "' with these arguments");
  keepOnly(*kernel);

  Optimizer optimizer(target.machine());
  KernelState state{
      target,           optimizer, kernel,          analyzeKernel(*kernel), request.argumentOffsets,
      request.optimize, &report,   request.options, request.obstacle};
  // Sub-groups need lanes, so their plainest code is the unoptimised one.
  state.optimize &= request.obstacle.empty() || !state.traits.usesSubGroups;
  runStage(Stage::Inline, state);
  if (request.options.checkBounds)
    runStage(Stage::Check, state);
  runOnCallTree(Stage::Scalar, state);
  runStage(Stage::Chunk, state);

  KernelState favoured = state;
  ValueToValueMapTy copies;
  if (request.specialization.separateBuffers && state.obstacle.empty()) {
    favoured.function = CloneFunction(state.function, copies);
    runStage(Stage::Separate, favoured);
  }
  const Forms forms = chooseForms(favoured, request.specialization);
  KernelState unreported = state;
  unreported.report = nullptr;
  const CompiledForm general =
      compileForm(forms.fast.empty() ? state : unreported, forms.general, nullptr);
  std::optional<CompiledForm> fast;
  for (const Form& form : forms.fast) {
    Function* fallback = fast ? fast->box : general.box;
    fallback->addFnAttr(Attribute::NoInline);
    favoured.report = &form == &forms.fast.back() ? state.report : nullptr;
    fast = compileForm(favoured, form, form.speculative ? fallback : nullptr);
  }
  if (favoured.function != state.function)
    favoured.function->eraseFromParent();
  state.function->eraseFromParent();
  compileVariants(state, program);

  const Entry entry = createEntry(state, request.entryName, general, fast);
  inlineChunks(*entry.function);
  keepOnly(*entry.function);
  state.function = entry.function;
  runOnCallTree(Stage::Finish, state);

  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(program, &stream))
    return createStringError("internal error in kernel '" + request.kernelName + "': " + problems);
  return entry.info;
}

} // namespace lanewise::compiler
