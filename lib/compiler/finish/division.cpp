// Makes integer division safe.
//
// Runs after the last optimisation. Leaves no division that can trap, whatever an inactive lane
// holds.
#include "compiler/finish/passes.h"
#include "compiler/ir/optimizer.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Divides by 1 where the CPU would trap. That also gives the wrapped result of INT_MIN / -1.
void guard(BinaryOperator& division) {
  IRBuilder<> builder(&division);
  Type* type = division.getType();
  Value* dividend = builder.CreateFreeze(division.getOperand(0));
  Value* divisor = builder.CreateFreeze(division.getOperand(1));
  Value* traps = builder.CreateIsNull(divisor);
  if (is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode())) {
    Value* least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    traps = builder.CreateOr(
        traps, builder.CreateAnd(builder.CreateICmpEQ(dividend, least),
                                 builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
  }
  division.setOperand(0, dividend);
  division.setOperand(1, builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
}

constexpr StringLiteral hiddenPrefix = "__lanewise_hidden_division_";

void revealDivisions(Function& function) {
  for (CallInst* call : instructionsOf<CallInst>(function)) {
    if (!call->getCalledOperand()->getName().starts_with(hiddenPrefix))
      continue;
    const auto opcode = static_cast<Instruction::BinaryOps>(
        cast<ConstantInt>(call->getArgOperand(0))->getZExtValue());
    replaceAndErase(*call, IRBuilder<>(call).Insert(BinaryOperator::Create(
                               opcode, call->getArgOperand(1), call->getArgOperand(2))));
  }
}

} // namespace

bool hasHarmlessConstantDivisor(const BinaryOperator& division) {
  using namespace PatternMatch;
  return match(division.getOperand(1), m_CheckedInt([](const APInt& value) {
                 return !value.isZero() && !value.isAllOnes();
               }));
}

// LLVM won't move a division that might trap out of a loop, but it moves a pure call.
void hideDivisions(KernelState& state) {
  for (BinaryOperator* division : instructionsOf<BinaryOperator>(*state.function)) {
    Type* type = division->getType();
    if (!division->isIntDivRem() || type->isVectorTy() || hasHarmlessConstantDivisor(*division))
      continue;
    IRBuilder<> builder(division);
    FunctionCallee hidden = division->getModule()->getOrInsertFunction(
        (hiddenPrefix + Twine(type->getIntegerBitWidth())).str(), type, builder.getInt32Ty(), type,
        type);
    auto* declaration = cast<Function>(hidden.getCallee());
    declaration->setDoesNotAccessMemory();
    declaration->setDoesNotThrow();
    declaration->setWillReturn();
    declaration->setSpeculatable();
    replaceAndErase(*division,
                    builder.CreateCall(hidden, {builder.getInt32(division->getOpcode()),
                                                division->getOperand(0), division->getOperand(1)}));
  }
}

void guardDivisions(KernelState& state) {
  revealDivisions(*state.function);
  bool changed = false;
  for (BinaryOperator* division : instructionsOf<BinaryOperator>(*state.function)) {
    if (!division->isIntDivRem() || hasHarmlessConstantDivisor(*division))
      continue;
    guard(*division);
    changed = true;
  }
  // A quotient and its remainder take one instruction if they share a guard.
  if (changed && state.optimize && state.function->getInstructionCount() < hugeFunction)
    state.optimizer.run(*state.function, "early-cse,loop-mssa(licm)");
}

} // namespace lanewise::compiler
