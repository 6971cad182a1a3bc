// Decides where floating-point operations round, so that every form of a kernel gives the same
// bits.
//
// Leaves no fmuladd: each is fused if the CPU can fuse, as is a multiply and add that both allow
// contraction. A division that allows it becomes a product with a reciprocal. Leaves no fast-math
// flag that lets a later pass change a finite result. Marks tell settleSums() what was allowed.
#include "compiler/ir/marks.h"
#include "compiler/prepare/passes.h"
#include "compiler/target/target.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

bool canFuse(const Instruction& instruction, const Target& target) {
  const Type* element = instruction.getType()->getScalarType();
  return target.abilities().fusesMultiplyAdd && (element->isFloatTy() || element->isDoubleTy());
}

Value* fuse(IRBuilder<>& builder, Value* a, Value* b, Value* c, Instruction& original) {
  Value* fused = builder.CreateFMA(a, b, c, &original);
  if (auto* call = dyn_cast<Instruction>(fused))
    setMark(*call, Mark::Contracted);
  return fused;
}

void contract(BinaryOperator& sum) {
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  if ((!subtracts && sum.getOpcode() != Instruction::FAdd) || !sum.hasAllowContract())
    return;
  for (const unsigned side : {0U, 1U}) {
    auto* product = dyn_cast<BinaryOperator>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul || !product->hasAllowContract() ||
        !product->hasOneUse())
      continue;
    IRBuilder<> builder(&sum);
    Value* factor = product->getOperand(0);
    Value* addend = sum.getOperand(1 - side);
    if (subtracts) {
      Value*& negated = side == 0 ? addend : factor;
      negated = builder.CreateFNeg(negated);
    }
    return replaceAndErase(sum, fuse(builder, factor, product->getOperand(1), addend, sum));
  }
}

/// Where the program allows it, one reciprocal does for all quotients by the same divisor.
void multiplyByReciprocal(BinaryOperator& quotient) {
  using namespace PatternMatch;
  if (quotient.getOpcode() != Instruction::FDiv || !quotient.hasAllowReciprocal() ||
      quotient.getType()->getScalarSizeInBits() < 32 || match(quotient.getOperand(0), m_FPOne()))
    return;
  IRBuilder<> builder(&quotient);
  builder.setFastMathFlags(quotient.getFastMathFlags());
  Value* reciprocal =
      builder.CreateFDiv(ConstantFP::get(quotient.getType(), 1), quotient.getOperand(1));
  replaceAndErase(quotient, builder.CreateFMul(quotient.getOperand(0), reciprocal));
}

} // namespace

void dropVectorHints(Function& function) {
  for (BasicBlock& block : function)
    if (MDNode* hints = block.getTerminator()->getMetadata(LLVMContext::MD_loop))
      block.getTerminator()->setMetadata(
          LLVMContext::MD_loop,
          makePostTransformationMetadata(function.getContext(), hints,
                                         {"llvm.loop.vectorize.", "llvm.loop.interleave."}, {}));
}

void fixRounding(KernelState& state) {
  Function& function = *state.function;
  for (IntrinsicInst* call : instructionsOf<IntrinsicInst>(function)) {
    if (call->getIntrinsicID() != Intrinsic::fmuladd)
      continue;
    IRBuilder<> builder(call);
    builder.setFastMathFlags(call->getFastMathFlags());
    Value* a = call->getArgOperand(0);
    Value* b = call->getArgOperand(1);
    Value* c = call->getArgOperand(2);
    replaceAndErase(*call, canFuse(*call, state.target)
                               ? fuse(builder, a, b, c, *call)
                               : builder.CreateFAdd(builder.CreateFMul(a, b), c));
  }
  for (BinaryOperator* operation : instructionsOf<BinaryOperator>(function))
    multiplyByReciprocal(*operation);
  dropVectorHints(function);
  for (BinaryOperator* operation : instructionsOf<BinaryOperator>(function))
    if (canFuse(*operation, state.target))
      contract(*operation);
  for (Instruction& instruction : instructions(function)) {
    if (!isa<FPMathOperator>(instruction))
      continue;
    if (instruction.hasAllowReassoc() &&
        (instruction.getOpcode() == Instruction::FAdd ||
         instruction.getOpcode() == Instruction::FSub || hasMark(instruction, Mark::Contracted)))
      setMark(instruction, Mark::Reorderable);
    FastMathFlags kept;
    kept.setNoNaNs(instruction.hasNoNaNs());
    instruction.copyFastMathFlags(kept);
  }
}

} // namespace lanewise::compiler
