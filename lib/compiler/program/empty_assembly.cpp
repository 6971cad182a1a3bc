// Gives `asm` statements that are empty, or a `nop`, their meaning, which is the same on every
// device.
//
// Programs use them to keep the optimiser from moving accesses, or from knowing a value. Leaves a
// fence where one clobbers memory, and each output equal to the input that is tied to it.
#include "compiler/ir/kernel_state.h"
#include "compiler/program/passes.h"

#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

void lower(CallInst& call, const InlineAsm& statement) {
  IRBuilder<> builder(&call);
  const InlineAsm::ConstraintInfoVector constraints = statement.ParseConstraints();
  SmallVector<Value*> arguments(constraints.size());
  unsigned next = 0;
  bool touchesMemory = false;
  for (const auto [constraint, argument] : zip(constraints, arguments)) {
    if (constraint.hasArg())
      argument = call.getArgOperand(next++);
    touchesMemory |= constraint.isIndirect || is_contained(constraint.Codes, "{memory}");
  }
  if (touchesMemory)
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);

  Type* type = call.getType();
  Value* result = type->isVoidTy() ? nullptr : Constant::getNullValue(type);
  unsigned position = 0;
  for (const InlineAsm::ConstraintInfo& output : constraints) {
    if (output.Type != InlineAsm::isOutput || output.isIndirect)
      continue;
    const unsigned own = position++;
    if (!output.hasMatchingInput())
      continue;
    Type* wanted = type->isStructTy() ? type->getStructElementType(own) : type;
    Value* value = arguments[output.MatchingInput];
    value = value->getType()->isIntegerTy() && wanted->isIntegerTy()
                ? builder.CreateZExtOrTrunc(value, wanted)
                : builder.CreateBitOrPointerCast(value, wanted);
    result = type->isStructTy() ? builder.CreateInsertValue(result, value, own) : value;
  }
  if (result)
    call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

} // namespace

Error lowerEmptyAssembly(Module& module, ProgramContext&) {
  for (Function& function : module)
    for (CallInst* call : instructionsOf<CallInst>(function))
      if (const auto* statement = dyn_cast<InlineAsm>(call->getCalledOperand());
          statement && is_contained({"", "nop"}, statement->getAsmString().trim(" \t\r\n;")))
        lower(*call, *statement);
  return Error::success();
}

} // namespace lanewise::compiler
