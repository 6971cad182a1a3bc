// Lets a loop that walks backwards compute on its vectors in the order of memory.
//
// LLVM's loop vectoriser turns round each vector that it loads, and each result before it stores
// it. Leaves no reversal of element-wise arithmetic that would take fewer reversals on its
// operands.
#include "compiler/finish/passes.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr unsigned deepest = 6;

Value* sourceOfReversal(Value* value) {
  auto* shuffle = dyn_cast<ShuffleVectorInst>(value);
  return shuffle && shuffle->isReverse() && isa<UndefValue>(shuffle->getOperand(1))
             ? shuffle->getOperand(0)
             : nullptr;
}

/// The vector operands of `value`, if it treats all elements alike and has no other user.
SmallVector<Use*, 3> elementwiseOperands(Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  const auto* call = dyn_cast<IntrinsicInst>(value);
  SmallVector<Use*, 3> operands;
  if (value->hasOneUse() && (isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst>(value) ||
                             (call && isTriviallyVectorizable(call->getIntrinsicID()))))
    for (Use& operand : instruction->operands())
      if (operand->getType()->isVectorTy())
        operands.push_back(&operand);
  return operands;
}

/// The reversals that turning `value` round adds, at best.
int balanceOf(Value* value, unsigned depth) {
  if (sourceOfReversal(value))
    return value->hasOneUse() ? -1 : 0;
  if (isa<Constant>(value) || getSplatValue(value))
    return 0;
  const SmallVector<Use*, 3> operands = elementwiseOperands(value);
  if (depth == 0 || operands.empty())
    return 1;
  int balance = 0;
  for (const Use* operand : operands)
    balance += balanceOf(*operand, depth - 1);
  return std::min(balance, 1);
}

Value* reversed(IRBuilder<>& builder, Value* value, unsigned depth) {
  if (Value* source = sourceOfReversal(value))
    return source;
  if (getSplatValue(value))
    return value;
  if (isa<Constant>(value) || balanceOf(value, depth) == 1)
    return builder.CreateVectorReverse(value);
  // Its one user wants it turned round, so it can change in place.
  const IRBuilderBase::InsertPointGuard place(builder);
  builder.SetInsertPoint(cast<Instruction>(value));
  for (Use* operand : elementwiseOperands(value))
    operand->set(reversed(builder, *operand, depth - 1));
  return value;
}

} // namespace

void cancelReversals(KernelState& state) {
  for (StoreInst* store : instructionsOf<StoreInst>(*state.function)) {
    Value* stored = store->getValueOperand();
    Value* result = sourceOfReversal(stored);
    if (!result || !stored->hasOneUse() || balanceOf(result, deepest) >= 1)
      continue;
    IRBuilder<> builder(store);
    store->setOperand(0, reversed(builder, result, deepest));
    cast<Instruction>(stored)->eraseFromParent();
  }
}

} // namespace lanewise::compiler
