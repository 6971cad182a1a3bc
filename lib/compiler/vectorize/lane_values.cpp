#include "compiler/vectorize/lane_values.h"

#include "compiler/ir/kernel_state.h"
#include "compiler/ir/report.h"
#include "compiler/target/transpose.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Builds an aggregate of `type` from one value for each member.
Value* buildAggregate(IRBuilderBase& builder, Type* type, function_ref<Value*(unsigned)> member) {
  Value* result = PoisonValue::get(type);
  for (unsigned index = 0; index < memberCount(type); ++index)
    result = builder.CreateInsertValue(result, member(index), index);
  return result;
}

} // namespace

LaneValues::LaneValues(const ShapeAnalysis& shapes, const Target& target, unsigned width,
                       const Function& function, Report* report)
    : shapes(shapes), target(target), width(width),
      compact(function.getInstructionCount() >= hugeFunction), builder(function.getContext()),
      report_(report) {}

Value* LaneValues::baseOf(Value* value) const {
  return isa<Instruction, Argument>(value) ? entries.at(value).base : value;
}

Value* LaneValues::strideOf(Value* value) {
  Type* type = value->getType()->isPointerTy() ? builder.getInt64Ty() : value->getType();
  const std::optional<int64_t> stride = shapes.shapeOf(value).stride;
  return !stride       ? entries.at(value).stride
         : stride == 0 ? Constant::getNullValue(type)
                       : ConstantInt::getSigned(type, *stride);
}

Value* LaneValues::guardOf(Value* value) {
  return shapes.shapeOf(value).guessed ? entries.at(value).guard : builder.getTrue();
}

Value* LaneValues::affineLane(Value* value, Value* lane) {
  if (shapes.shapeOf(value).stride == 0 || lane == builder.getInt32(0))
    return baseOf(value);
  Value* stride = strideOf(value);
  Value* distance = builder.CreateMul(stride, builder.CreateZExtOrTrunc(lane, stride->getType()));
  return value->getType()->isPointerTy() ? builder.CreatePtrAdd(baseOf(value), distance)
                                         : builder.CreateAdd(baseOf(value), distance);
}

Value* LaneValues::vectorOf(Value* value) {
  const Shape shape = shapes.shapeOf(value);
  if (!shape.isExact())
    return entries.at(value).wide;
  if (shape.isUniform())
    return broadcast(baseOf(value));
  Value* stride = strideOf(value);
  Value* distances = builder.CreateMul(broadcast(stride), laneNumbers(stride->getType()));
  return value->getType()->isPointerTy() ? builder.CreatePtrAdd(baseOf(value), distances)
                                         : builder.CreateAdd(broadcast(baseOf(value)), distances);
}

Value* LaneValues::laneOf(Value* value, Value* lane) {
  return shapes.shapeOf(value).isExact() ? affineLane(value, lane)
                                         : extractLane(vectorOf(value), value->getType(), lane);
}

Value* LaneValues::firstActiveLane() {
  if (!mask)
    return builder.getInt32(0);
  return builder.CreateZExtOrTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, bitsOf(vectorOf(mask)), builder.getTrue()),
      builder.getInt32Ty());
}

Value* LaneValues::any(Value* condition) {
  if (shapes.shapeOf(condition).isUniform())
    return baseOf(condition);
  Value* known = entries.at(condition).any;
  return known ? known : builder.CreateIsNotNull(bitsOf(vectorOf(condition)));
}

Value* LaneValues::all(Value* condition) {
  if (Value* known = entries.at(condition).all)
    return known;
  Value* bits = bitsOf(vectorOf(condition));
  return builder.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
}

Value* LaneValues::broadcast(Value* scalar) {
  Type* type = scalar->getType();
  if (isa<UndefValue>(scalar))
    return isa<PoisonValue>(scalar) ? PoisonValue::get(widenType(type, width))
                                    : UndefValue::get(widenType(type, width));
  if (type->isAggregateType())
    return buildAggregate(builder, widenType(type, width), [&](unsigned index) {
      return broadcast(builder.CreateExtractValue(scalar, index));
    });
  if (!type->isVectorTy())
    return builder.CreateVectorSplat(width, scalar);
  SmallVector<int> repeated(elementCount(type) * width);
  for (const auto [index, element] : enumerate(repeated))
    element = index % elementCount(type);
  return builder.CreateShuffleVector(scalar, repeated);
}

Value* LaneValues::spread(Value* mask, unsigned count) {
  return count == 1 ? mask : builder.CreateShuffleVector(mask, createReplicatedMask(count, width));
}

Value* LaneValues::extractLane(Value* wide, Type* type, Value* lane) {
  if (type->isAggregateType())
    return buildAggregate(builder, type, [&](unsigned index) {
      return extractLane(builder.CreateExtractValue(wide, index),
                         ExtractValueInst::getIndexedType(type, index), lane);
    });
  if (!type->isVectorTy())
    return builder.CreateExtractElement(wide, lane);
  const unsigned count = elementCount(type);
  if (const auto* known = dyn_cast<ConstantInt>(lane))
    return builder.CreateShuffleVector(
        wide, createSequentialMask(known->getZExtValue() * count, count, 0));
  Value* first = builder.CreateMul(lane, builder.getInt32(count));
  Value* result = PoisonValue::get(type);
  for (unsigned index = 0; index < count; ++index)
    result = builder.CreateInsertElement(
        result,
        builder.CreateExtractElement(wide, builder.CreateAdd(first, builder.getInt32(index))),
        index);
  return result;
}

Value* LaneValues::insertLane(Value* wide, Value* scalar, Value* lane) {
  Type* type = scalar->getType();
  if (type->isAggregateType())
    return buildAggregate(builder, wide->getType(), [&](unsigned index) {
      return insertLane(builder.CreateExtractValue(wide, index),
                        builder.CreateExtractValue(scalar, index), lane);
    });
  if (isa<Constant>(lane) && !type->isVectorTy())
    return builder.CreateInsertElement(wide, scalar, lane);
  // A blend, since inserting at an unknown position would go through memory and stall.
  Value* chosen = builder.CreateICmpEQ(laneNumbers(lane->getType()), broadcast(lane));
  return builder.CreateSelect(spread(chosen, elementCount(type)), broadcast(scalar), wide);
}

SmallVector<Value*> LaneValues::split(Value* wide, unsigned count) {
  SmallVector<Value*>& known = elements_[{wide, builder.GetInsertBlock()}];
  if (known.size() != count)
    known = splitElements(builder, target, wide, count);
  return known;
}

Value* LaneValues::join(ArrayRef<Value*> elements) {
  Value* wide = joinElements(builder, target, elements);
  elements_[{wide, builder.GetInsertBlock()}].assign(elements.begin(), elements.end());
  return wide;
}

Value* LaneValues::bitsOf(Value* mask) {
  return builder.CreateBitCast(mask, builder.getIntNTy(width));
}

Constant* LaneValues::laneNumbers(Type* type) const {
  SmallVector<Constant*> numbers;
  for (unsigned lane = 0; lane < width; ++lane)
    numbers.push_back(ConstantInt::get(type, lane));
  return ConstantVector::get(numbers);
}

BasicBlock* LaneValues::createBlock(const Twine& name) {
  BasicBlock* current = builder.GetInsertBlock();
  return BasicBlock::Create(current->getContext(), name, current->getParent(),
                            current->getNextNode());
}

Value* LaneValues::choose(Value* condition, function_ref<Value*()> usual,
                          function_ref<Value*()> rare) {
  if (const auto* known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? usual() : rare();
  BasicBlock* join = createBlock("join");
  std::array<BasicBlock*, 2> ways{createBlock("usual"), createBlock("rare")};
  builder.CreateCondBr(builder.CreateFreeze(condition), ways[0], ways[1],
                       MDBuilder(builder.getContext()).createBranchWeights(64, 1));
  std::array<Value*, 2> results{};
  for (const unsigned way : {0U, 1U}) {
    builder.SetInsertPoint(ways[way]);
    results[way] = way == 0 ? usual() : rare();
    ways[way] = builder.CreateBr(join)->getParent();
  }
  builder.SetInsertPoint(join);
  if (!results[0])
    return nullptr;
  PHINode* result = builder.CreatePHI(results[0]->getType(), 2);
  for (const unsigned way : {0U, 1U})
    result->addIncoming(results[way], ways[way]);
  return result;
}

void LaneValues::remark(const Instruction& instruction, const Twine& text) const {
  if (report_)
    report_->remark(instruction, text);
}

} // namespace lanewise::compiler
