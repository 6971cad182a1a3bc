// Emits the vector form of instructions that touch no memory.
//
// No poison flag is carried over, because inactive lanes compute too, on whatever they hold.
#include "compiler/analysis/value_range.h"
#include "compiler/vectorize/wideners.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

class ArithmeticWidener {
public:
  ArithmeticWidener(LaneValues& lanes, Instruction& instruction, VectorOf vectorOf)
      : lanes_(lanes), builder_(lanes.builder), instruction_(instruction), vectorOf_(vectorOf),
        type_(widenType(instruction.getType(), lanes.width)) {}

  Value* emit() {
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction_))
      return intrinsic(*call);
    if (auto* conversion = dyn_cast<CastInst>(&instruction_))
      return widenCast(lanes_, *conversion, vector(0));
    if (instruction_.isIntDivRem())
      return division();
    if (Value* narrow = narrowComparison())
      return narrow;
    if (instruction_.isBinaryOp() || instruction_.isUnaryOp() || isa<CmpInst>(instruction_))
      return elementwise();
    switch (instruction_.getOpcode()) {
    case Instruction::Freeze:
      return builder_.CreateFreeze(vector(0));
    case Instruction::Select:
      return select();
    case Instruction::GetElementPtr:
      return address();
    case Instruction::ExtractValue:
      return builder_.CreateExtractValue(vector(0),
                                         cast<ExtractValueInst>(instruction_).getIndices());
    case Instruction::InsertValue: {
      Value* aggregate = vector(0);
      return builder_.CreateInsertValue(aggregate, vector(1),
                                        cast<InsertValueInst>(instruction_).getIndices());
    }
    case Instruction::ExtractElement:
      return extractElement();
    case Instruction::InsertElement:
      return insertElement();
    case Instruction::ShuffleVector:
      return shuffle();
    default:
      return nullptr;
    }
  }

private:
  Value* operand(unsigned index) const { return instruction_.getOperand(index); }
  Value* vector(unsigned index) const { return vectorOf_(operand(index)); }
  bool isUniform(unsigned index) const { return lanes_.shapes.shapeOf(operand(index)).isUniform(); }
  /// For operands that may be scalars in a vector instruction.
  Value* scalarOrVector(unsigned index) const {
    return isUniform(index) && !operand(index)->getType()->isVectorTy()
               ? lanes_.baseOf(operand(index))
               : vector(index);
  }

  Value* elementwise() {
    const SmallVector<Value*> operands = map_to_vector(instruction_.operand_values(), vectorOf_);
    if (const auto* compare = dyn_cast<CmpInst>(&instruction_))
      return builder_.CreateCmp(compare->getPredicate(), operands[0], operands[1]);
    return builder_.CreateNAryOp(instruction_.getOpcode(), operands);
  }

  /// Compares a 64-bit id that is known to be small in 32 bits, which halves the registers.
  Value* narrowComparison() {
    const auto* compare = dyn_cast<ICmpInst>(&instruction_);
    if (!compare || !operand(0)->getType()->isIntegerTy(64) || isUniform(0) == isUniform(1))
      return nullptr;
    const unsigned side = isUniform(0) ? 1 : 0;
    const Shape shape = lanes_.shapes.shapeOf(operand(side));
    constexpr int64_t largestStride = 1024;
    constexpr int64_t bound = std::numeric_limits<int32_t>::max();
    if (!shape.isExact() || shape.stride <= 0 || shape.stride > largestStride ||
        rangeOf(lanes_.baseOf(operand(side)))
            .getUnsignedMax()
            .uge(bound - largestStride * lanes_.width))
      return nullptr;
    Value* limit = lanes_.baseOf(operand(1 - side));
    if (compare->isSigned())
      limit = builder_.CreateBinaryIntrinsic(Intrinsic::smax, limit, builder_.getInt64(-1));
    limit = builder_.CreateBinaryIntrinsic(compare->isSigned() ? Intrinsic::smin : Intrinsic::umin,
                                           limit, builder_.getInt64(bound));
    Type* word = builder_.getInt32Ty();
    Value* first = lanes_.broadcast(builder_.CreateTrunc(lanes_.baseOf(operand(side)), word));
    Value* ids = builder_.CreateAdd(
        first, builder_.CreateMul(lanes_.laneNumbers(word),
                                  lanes_.broadcast(builder_.getInt32(*shape.stride))));
    return builder_.CreateICmp(ICmpInst::getSignedPredicate(side == 0
                                                                ? compare->getPredicate()
                                                                : compare->getSwappedPredicate()),
                               ids, lanes_.broadcast(builder_.CreateTrunc(limit, word)));
  }

  /// A zero or poison in an inactive lane's divisor must not make the whole vector undefined.
  Value* division() {
    Value* dividend = vector(0);
    Value* divisor = vector(1);
    if (lanes_.mask && !isUniform(1))
      divisor = builder_.CreateSelect(
          lanes_.spread(lanes_.vectorOf(lanes_.mask), elementCount(instruction_.getType())),
          divisor, ConstantInt::get(type_, 1));
    const bool fitsWords =
        instruction_.getType()->isIntegerTy(64) && all_of(instruction_.operands(), fitsInInt);
    if (!fitsWords)
      return builder_.CreateNAryOp(instruction_.getOpcode(), {dividend, divisor});
    Type* words = type_->getWithNewBitWidth(32);
    const std::array operands{builder_.CreateTrunc(dividend, words),
                              builder_.CreateTrunc(divisor, words)};
    return builder_.CreateZExt(builder_.CreateNAryOp(instruction_.getOpcode(), operands), type_);
  }

  Value* blend(Value* condition, Value* a, Value* b, Type* type) {
    if (!condition->getType()->isVectorTy())
      return builder_.CreateSelect(condition, a, b);
    if (!type->isAggregateType())
      return builder_.CreateSelect(
          lanes_.spread(condition, elementCount(a->getType()) / elementCount(condition->getType())),
          a, b);
    for (unsigned index = 0; Type* member = ExtractValueInst::getIndexedType(type, index);
         ++index) {
      Value* fromA = builder_.CreateExtractValue(a, index);
      b = builder_.CreateInsertValue(
          b, blend(condition, fromA, builder_.CreateExtractValue(b, index), member), index);
    }
    return b;
  }

  Value* select() {
    Value* condition = scalarOrVector(0);
    Value* whenTrue = vector(1);
    return blend(condition, whenTrue, vector(2), instruction_.getType());
  }

  Value* address() {
    if (instruction_.getType()->isVectorTy())
      return nullptr;
    SmallVector<Value*> operands;
    for (unsigned index = 0; index < instruction_.getNumOperands(); ++index)
      operands.push_back(scalarOrVector(index));
    Value* result = builder_.CreateGEP(cast<GetElementPtrInst>(instruction_).getSourceElementType(),
                                       operands.front(), ArrayRef(operands).drop_front());
    return result->getType()->isVectorTy() ? result : lanes_.broadcast(result);
  }

  Value* intrinsic(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    if (!isTriviallyVectorizable(id) && !isa<WithOverflowInst>(call))
      return nullptr;
    SmallVector<Value*> arguments;
    for (unsigned index = 0; index < call.arg_size(); ++index) {
      const bool scalar = isVectorIntrinsicWithScalarOpAtArg(id, index, nullptr);
      if (scalar && !isUniform(index))
        return nullptr;
      arguments.push_back(scalar ? lanes_.baseOf(operand(index)) : vector(index));
    }
    return builder_.CreateIntrinsic(type_, id, arguments,
                                    isa<FPMathOperator>(call) ? &call : nullptr);
  }

  Value* isIndex(unsigned indexOperand, unsigned element) {
    Value* index = scalarOrVector(indexOperand);
    return builder_.CreateICmpEQ(index, ConstantInt::get(index->getType(), element));
  }

  Value* extractElement() {
    const SmallVector<Value*> elements =
        lanes_.split(vector(0), elementCount(operand(0)->getType()));
    Value* result = elements.front();
    for (unsigned element = 1; element < elements.size(); ++element)
      result = builder_.CreateSelect(isIndex(1, element), elements[element], result);
    return result;
  }

  Value* insertElement() {
    SmallVector<Value*> elements = lanes_.split(vector(0), elementCount(instruction_.getType()));
    Value* inserted = vector(1);
    for (const auto [index, element] : enumerate(elements))
      element = builder_.CreateSelect(isIndex(2, index), inserted, element);
    return lanes_.join(elements);
  }

  Value* shuffle() {
    const int count = elementCount(operand(0)->getType());
    const int width = lanes_.width;
    SmallVector<int> indices;
    for (int lane = 0; lane < width; ++lane)
      for (const int index : cast<ShuffleVectorInst>(instruction_).getShuffleMask())
        indices.push_back(index < 0 ? index
                                    : (index / count * width + lane) * count + index % count);
    Value* first = vector(0);
    return builder_.CreateShuffleVector(first, vector(1), indices);
  }

  LaneValues& lanes_;
  IRBuilderBase& builder_;
  Instruction& instruction_;
  VectorOf vectorOf_;
  Type* type_;
};

} // namespace

Value* widenArithmetic(LaneValues& lanes, Instruction& instruction, VectorOf vectorOf) {
  return ArithmeticWidener(lanes, instruction, vectorOf).emit();
}

Value* recomputeVector(LaneValues& lanes, Value* value) {
  // Each access may repeat this, so it is bounded to keep the code linear in size.
  unsigned budget = 24;
  DenseMap<Value*, Value*> recomputed;
  std::function<Value*(Value*)> vectorOf = [&](Value* next) -> Value* {
    if (Value* known = recomputed.lookup(next))
      return known;
    Value* vector = nullptr;
    if (lanes.shapes.shapeOf(next).guessed && budget != 0) {
      --budget;
      vector = widenArithmetic(lanes, *cast<Instruction>(next), vectorOf);
    }
    return recomputed[next] = vector ? vector : lanes.vectorOf(next);
  };
  return vectorOf(value);
}

} // namespace lanewise::compiler
