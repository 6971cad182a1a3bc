// Inlines a kernel's callees into it.
//
// Assumes no recursion. Leaves in the kernel itself every primitive, every use of local memory,
// every loop that may wait and every trap. Two kinds of callee stay out of line, and are marked
// noinline:
// - A pure function, which maps values to values, if it is cold or if copies of it would be a large
//   part of the kernel, or if it is elementwise. It is marked memory(none), and the vectoriser
//   makes a vector form of it.
// - Any other function whose copies would exceed the growth budget. It runs a lane at a time.
#include "compiler/analysis/waits.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/traps.h"
#include "compiler/prepare/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// A call of a vector function costs about as much as this many instructions.
constexpr uint64_t callCost = 24;
/// The instructions that the extra copies of one function may add to a kernel.
constexpr uint64_t pureGrowthBudget = 600;
constexpr uint64_t growthBudget = 100'000;
constexpr uint64_t largestFrameBytes = 1024;

bool isPlainValue(Type* type) {
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() ||
         (type->isStructTy() && all_of(type->subtypes(), isPlainValue));
}

bool involvesWorkItem(const Instruction& instruction) {
  return calledPrimitive(&instruction) != Primitive::None || callsSharedFunction(&instruction);
}

bool staysWithinItself(const Instruction& instruction) {
  if (involvesWorkItem(instruction))
    return false;
  if (!instruction.mayReadOrWriteMemory() || instruction.isLifetimeStartOrEnd())
    return true;
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  return pointer && (pointer->getType()->getPointerAddressSpace() == ConstantSpace ||
                     isa<AllocaInst>(getUnderlyingObject(pointer)));
}

bool isPure(const Function& function) {
  return isPlainValue(function.getReturnType()) &&
         all_of(function.getFunctionType()->params(), isPlainValue) &&
         all_of(instructions(function), staysWithinItself);
}

bool needsWorkItem(const Function& function) {
  return !localVariablesOf(function).empty() || any_of(instructions(function), involvesWorkItem) ||
         (hasLoop(function) && any_of(instructions(function), observesOthers));
}

bool staysOutOfLine(const Function& function, bool pure, bool rare, uint64_t copies) {
  // Only the kernel can move private data off the stack.
  if (privateBytesOf(function) > largestFrameBytes)
    return false;
  const uint64_t size = function.getInstructionCount();
  const uint64_t growth = SaturatingMultiply(size, copies - 1);
  if (pure)
    return rare || (size > callCost && growth > pureGrowthBudget);
  return size > callCost && growth > growthBudget && !needsWorkItem(function);
}

/// How often each function would appear in the kernel if everything were inlined.
DenseMap<Function*, uint64_t> countCopies(ArrayRef<Function*> order) {
  DenseMap<Function*, uint64_t> copies{{order.back(), 1}};
  for (Function* function : reverse(order)) {
    const uint64_t own = copies[function];
    for (const Instruction& instruction : instructions(*function))
      if (Function* callee = definedCallee(instruction))
        copies[callee] = SaturatingAdd(copies[callee], own);
  }
  return copies;
}

/// Drops what callees and call sites claim. Claims such as `restrict` and `const` describe one
/// work-item alone, and are false once others run beside it.
void dropClaims(Function& function, bool itemsInteract) {
  function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  if (itemsInteract)
    for (Argument& argument : function.args())
      argument.removeAttr(Attribute::NoAlias);
  for (CallInst* call : instructionsOf<CallInst>(function)) {
    if (isa<IntrinsicInst>(call))
      continue;
    call->setAttributes(call->getAttributes().removeFnAttributes(function.getContext()));
    call->setTailCall(false);
    if (calledPrimitive(call) != Primitive::None)
      describePrimitive(*call->getCalledFunction());
  }
}

void inlineInto(Function& function) {
  // Each inlining splits the block, which moves the instructions after the call: start at the end.
  const SmallVector<CallInst*> calls = instructionsOf<CallInst>(function);
  for (CallInst* call : reverse(calls)) {
    const Function* callee = definedCallee(*call);
    InlineFunctionInfo info;
    if (callee && !callee->hasFnAttribute(Attribute::NoInline))
      InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  }
}

} // namespace

void inlineCalls(KernelState& state) {
  const SmallVector<Function*> order = calleesFirst(*state.function);
  const DenseMap<Function*, uint64_t> copies = countCopies(order);
  for (Function* function : order) {
    const bool rare =
        function->hasFnAttribute(Attribute::Cold) && function->hasFnAttribute(Attribute::NoInline);
    const bool shared = hasMark(*function, FunctionMark::Shared);
    const bool elementwise = hasMark(*function, FunctionMark::Elementwise);
    const Function* element = partnerOf(*function, FunctionMark::Elementwise);
    dropClaims(*function, state.traits.usesBarriers || state.traits.usesSubGroups);
    function->setDoesNotThrow();
    inlineInto(*function);
    if (function == state.function)
      break;
    if (shared) {
      setMark(*function, FunctionMark::Shared);
      function->addFnAttr(Attribute::NoInline);
      function->setConvergent();
      continue;
    }
    if (state.optimize && !instructionsOf<AllocaInst>(*function).empty())
      state.optimizer.run(*function, "sroa");
    const bool pure = isPure(*function);
    if (elementwise)
      setMark(*function, FunctionMark::Elementwise, element);
    else if (!staysOutOfLine(*function, pure, rare, copies.lookup(function)))
      continue;
    function->addFnAttr(Attribute::NoInline);
    if (rare)
      function->addFnAttr(Attribute::Cold);
    if (pure) {
      function->setDoesNotAccessMemory();
      function->setWillReturn();
    }
    if (!elementwise)
      passTrapsToCallers(*function);
  }
}

} // namespace lanewise::compiler
