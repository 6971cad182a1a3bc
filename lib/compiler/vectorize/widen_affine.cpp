// Emits the scalars that describe an affine value: its first lane, its stride and its guard.
#include "compiler/analysis/value_range.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/vectorize/wideners.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

class AffineEmitter {
public:
  AffineEmitter(LaneValues& lanes, Instruction& instruction)
      : lanes_(lanes), builder_(lanes.builder), instruction_(instruction),
        shape_(lanes.shapes.shapeOf(&instruction)) {}

  LaneValues::Entry emit() {
    if (calledPrimitive(&instruction_) == Primitive::Lane)
      return {.base = builder_.getInt32(0)};
    entry_.base = copyForLane(0);
    if (!shape_.stride)
      entry_.stride = stride();
    entry_.guard = guard(lanes_.shapes.guardOf(instruction_));
    return entry_;
  }

private:
  Value* operand(unsigned index) const { return instruction_.getOperand(index); }
  bool moves(Value* value) const { return lanes_.shapes.shapeOf(value).stride != 0; }
  unsigned movingSide() const { return moves(operand(0)) ? 0 : 1; }
  Value* lastLane(Value* value) {
    return lanes_.affineLane(value, builder_.getInt32(lanes_.width - 1));
  }

  Value* copyForLane(unsigned lane) {
    const bool forAllLanes = all_of(instruction_.operands(), [&](Value* value) {
      return lanes_.shapes.shapeOf(value).isUniform();
    });
    const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction_);
    auto inLane = [&](Value* value) { return lanes_.affineLane(value, builder_.getInt32(lane)); };
    // Only active lanes are known to have no bits in common.
    if (!forAllLanes && disjoint && disjoint->isDisjoint())
      return builder_.CreateAdd(inLane(operand(0)), inLane(operand(1)));

    Instruction* copy = instruction_.clone();
    for (Use& use : copy->operands())
      use.set(inLane(use));
    if (!forAllLanes) {
      copy->dropPoisonGeneratingAnnotations();
      copy->dropUBImplyingAttrsAndMetadata();
    }
    setMark(*copy, Mark::Speculated, /*present=*/false);
    copy->setAAMetadata(AAMDNodes());
    return builder_.Insert(copy, instruction_.getName());
  }

  Value* stride() {
    auto of = [&](unsigned index) { return lanes_.strideOf(operand(index)); };
    Type* type =
        instruction_.getType()->isPointerTy() ? builder_.getInt64Ty() : instruction_.getType();
    switch (instruction_.getOpcode()) {
    case Instruction::Add:
    case Instruction::Or:
      return builder_.CreateAdd(of(0), of(1));
    case Instruction::Sub:
      return builder_.CreateSub(of(0), of(1));
    case Instruction::Xor:
      return builder_.CreateNeg(of(0));
    case Instruction::Mul:
      return builder_.CreateMul(of(movingSide()), lanes_.baseOf(operand(1 - movingSide())));
    case Instruction::Shl:
      return builder_.CreateShl(of(0), lanes_.baseOf(operand(1)));
    case Instruction::Select:
      return builder_.CreateSelect(lanes_.baseOf(operand(0)), of(1), of(2));
    case Instruction::GetElementPtr:
      return addressStride();
    default:
      return builder_.CreateSExtOrTrunc(of(0), type);
    }
  }

  Value* addressStride() {
    Value* total = lanes_.strideOf(operand(0));
    for (auto step = gep_type_begin(instruction_); step != gep_type_end(instruction_); ++step) {
      if (!moves(step.getOperand()))
        continue;
      const uint64_t bytes = step.getSequentialElementStride(instruction_.getDataLayout());
      total = builder_.CreateAdd(
          total, builder_.CreateMul(lanes_.strideOf(step.getOperand()), builder_.getInt64(bytes)));
    }
    return total;
  }

  Value* compare(CmpInst::Predicate predicate, Value* left, Value* right) {
    return rangeOf(left).icmp(predicate, rangeOf(right))
               ? builder_.getTrue()
               : builder_.CreateICmp(predicate, left, right);
  }

  Value* staysInRange(Value* value, bool isSigned) {
    Value* base = lanes_.baseOf(value);
    const std::optional<int64_t> stride = lanes_.shapes.shapeOf(value).stride;
    if (!stride && base->getType()->isIntegerTy(64)) {
      // Enough for any index: both are far too small to reach a wrap.
      return builder_.CreateIsNull(
          builder_.CreateLShr(builder_.CreateOr(base, lanes_.strideOf(value)), 48));
    }
    if (!stride) {
      Type* wide = builder_.getInt64Ty();
      Value* span = builder_.CreateMul(builder_.CreateSExt(lanes_.strideOf(value), wide),
                                       builder_.getInt64(lanes_.width - 1));
      return builder_.CreateICmpEQ(
          builder_.CreateAdd(builder_.CreateIntCast(base, wide, isSigned), span),
          builder_.CreateIntCast(lastLane(value), wide, isSigned));
    }
    const unsigned bits = base->getType()->getIntegerBitWidth();
    const bool rises = *stride > 0;
    const APInt least = isSigned ? APInt::getSignedMinValue(bits) : APInt::getMinValue(bits);
    const APInt limit =
        (rises ? least - 1 : least) - APInt(bits, *stride * (lanes_.width - 1), true);
    const CmpInst::Predicate within = rises ? CmpInst::ICMP_ULE : CmpInst::ICMP_UGE;
    return compare(isSigned ? ICmpInst::getSignedPredicate(within) : within, base,
                   builder_.getInt(limit));
  }

  Value* noWrap(bool isSigned) {
    Value* result = builder_.getTrue();
    for (Value* value : instruction_.operands())
      if (moves(value))
        result = both(builder_, result, staysInRange(value, isSigned));
    return result;
  }

  Value* ends(bool isSigned) {
    Value* inRange = noWrap(isSigned);
    Value* last = copyForLane(lanes_.width - 1);
    if (isa<ICmpInst>(instruction_) && inRange == builder_.getTrue() &&
        all_of(instruction_.operands(),
               [&](Value* value) { return lanes_.shapes.shapeOf(value).isExact(); })) {
      entry_.any = builder_.CreateOr(entry_.base, last);
      entry_.all = builder_.CreateAnd(entry_.base, last);
    }
    Value* span = ConstantInt::getSigned(last->getType(), *shape_.stride * (lanes_.width - 1));
    return both(builder_, inRange,
                builder_.CreateICmpEQ(last, builder_.CreateAdd(entry_.base, span)));
  }

  Value* neverEqual() {
    Value* moving = operand(movingSide());
    const int64_t stride = *lanes_.shapes.shapeOf(moving).stride;
    Value* lowest = stride > 0 ? lanes_.baseOf(moving) : lastLane(moving);
    return compare(CmpInst::ICMP_UGT,
                   builder_.CreateSub(lanes_.baseOf(operand(1 - movingSide())), lowest),
                   ConstantInt::get(moving->getType(), std::abs(stride) * (lanes_.width - 1)));
  }

  /// The bits that change run from the stride's lowest to the highest in which the ends differ.
  Value* changingBitsAre(bool set) {
    Value* moving = operand(movingSide());
    Type* type = moving->getType();
    const int64_t stride = *lanes_.shapes.shapeOf(moving).stride;
    Value* mask = lanes_.baseOf(operand(1 - movingSide()));
    Value* ones = builder_.CreateOr(set ? mask : builder_.CreateNot(mask), (stride & -stride) - 1);
    Value* lowOnes = builder_.CreateAnd(
        ones, builder_.CreateNot(builder_.CreateAdd(ones, ConstantInt::get(type, 1))));
    return compare(CmpInst::ICMP_ULE, builder_.CreateXor(lanes_.baseOf(moving), lastLane(moving)),
                   lowOnes);
  }

  Value* guard(Guard kind) {
    switch (kind) {
    case Guard::None:
      return builder_.getTrue();
    case Guard::NoSignedWrap:
    case Guard::NoUnsignedWrap:
      return noWrap(kind == Guard::NoSignedWrap);
    case Guard::SignedEnds:
    case Guard::UnsignedEnds:
      return ends(kind == Guard::SignedEnds);
    case Guard::NeverEqual:
      return neverEqual();
    case Guard::ChangingBitsSet:
    case Guard::ChangingBitsClear:
      return changingBitsAre(kind == Guard::ChangingBitsSet);
    }
    llvm_unreachable("unknown guard");
  }

  LaneValues& lanes_;
  IRBuilderBase& builder_;
  Instruction& instruction_;
  Shape shape_;
  LaneValues::Entry entry_;
};

} // namespace

LaneValues::Entry emitAffine(LaneValues& lanes, Instruction& instruction) {
  return AffineEmitter(lanes, instruction).emit();
}

} // namespace lanewise::compiler
