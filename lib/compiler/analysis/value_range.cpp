#include "compiler/analysis/value_range.h"

#include "compiler/ir/primitives.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::compiler {

ConstantRange rangeOf(const Value* value, unsigned depth) {
  const unsigned bits = value->getType()->getIntegerBitWidth();
  if (const auto* constant = dyn_cast<ConstantInt>(value))
    return {constant->getValue()};
  if (const auto* argument = dyn_cast<Argument>(value))
    return argument->getRange().value_or(ConstantRange::getFull(bits));
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || depth == 8)
    return ConstantRange::getFull(bits);
  auto operand = [&](unsigned index) { return rangeOf(instruction->getOperand(index), depth + 1); };
  if (const auto* binary = dyn_cast<BinaryOperator>(instruction))
    return operand(0).binaryOp(binary->getOpcode(), operand(1));
  if (isa<TruncInst, ZExtInst, SExtInst>(instruction))
    return operand(0).castOp(cast<CastInst>(instruction)->getOpcode(), bits);
  if (const auto* bound = dyn_cast<MinMaxIntrinsic>(instruction))
    return ConstantRange::intrinsic(bound->getIntrinsicID(), {operand(0), operand(1)});
  if (calledPrimitive(instruction) == Primitive::Lane)
    return cast<CallInst>(instruction)
        ->getRange()
        .value_or(ConstantRange(APInt(bits, 0), APInt(bits, 1024)));
  if (const MDNode* range = instruction->getMetadata(LLVMContext::MD_range))
    return getConstantRangeFromMetadata(*range);
  return ConstantRange::getFull(bits);
}

bool fitsInInt(const Value* value) {
  return rangeOf(value).getActiveBits() < 32;
}

} // namespace lanewise::compiler
