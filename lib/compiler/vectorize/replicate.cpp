// Runs an instruction lane by lane, and spares atomics that where one operation can do for all.
#include "compiler/primitives.h"
#include "compiler/vectorize/wideners.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The operand that leaves memory unchanged, for the operations that can be combined beforehand.
Constant* identityOf(const AtomicRMWInst& update) {
  Type* type = update.getType();
  switch (update.getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::Or:
  case AtomicRMWInst::Xor:
  case AtomicRMWInst::UMax:
    return Constant::getNullValue(type);
  case AtomicRMWInst::And:
  case AtomicRMWInst::UMin:
    return Constant::getAllOnesValue(type);
  case AtomicRMWInst::Max:
    return ConstantInt::get(type, APInt::getSignedMinValue(type->getIntegerBitWidth()));
  case AtomicRMWInst::Min:
    return ConstantInt::get(type, APInt::getSignedMaxValue(type->getIntegerBitWidth()));
  default:
    return nullptr;
  }
}

} // namespace

Value* replicate(LaneValues& lanes, Instruction& instruction) {
  IRBuilderBase& builder = lanes.builder;
  const SmallVector<Value*> vectors =
      map_to_vector(instruction.operand_values(), [&](Value* operand) {
        return lanes.shapes.shapeOf(operand).isExact() ? nullptr : recomputeVector(lanes, operand);
      });
  Value* result = instruction.use_empty()
                      ? nullptr
                      : Constant::getNullValue(widenType(instruction.getType(), lanes.width));
  auto runLane = [&](Value* lane) {
    Instruction* copy = instruction.clone();
    for (const auto [operand, vector] : zip(copy->operands(), vectors))
      operand.set(vector ? lanes.extractLane(vector, operand->getType(), lane)
                         : lanes.affineLane(operand, lane));
    copy->setAAMetadata(AAMDNodes());
    builder.Insert(copy);
    if (result)
      result = lanes.insertLane(result, copy, lane);
  };

  constexpr unsigned widestUnrolled = 16;
  if (!lanes.mask && !isa<CallInst>(instruction) && lanes.width <= widestUnrolled) {
    for (unsigned lane = 0; lane < lanes.width; ++lane)
      runLane(builder.getInt32(lane));
    return result;
  }

  // Some lane is always active, so the loop needs no test on entry.
  Value* active = lanes.mask ? lanes.bitsOf(lanes.vectorOf(lanes.mask))
                             : Constant::getAllOnesValue(builder.getIntNTy(lanes.width));
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* after = lanes.createBlock("lanes.end");
  BasicBlock* loop = lanes.createBlock("lanes");
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode* remaining = builder.CreatePHI(active->getType(), 2);
  PHINode* partial = result ? builder.CreatePHI(result->getType(), 2) : nullptr;
  Value* initial = std::exchange(result, partial);
  runLane(builder.CreateZExtOrTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, remaining, builder.getTrue()),
      builder.getInt32Ty()));
  Value* rest = builder.CreateAnd(
      remaining, builder.CreateSub(remaining, ConstantInt::get(active->getType(), 1)));
  builder.CreateCondBr(builder.CreateIsNotNull(rest), loop, after);
  remaining->addIncoming(active, before);
  remaining->addIncoming(rest, loop);
  if (partial) {
    partial->addIncoming(initial, before);
    partial->addIncoming(result, loop);
  }
  builder.SetInsertPoint(after);
  return result;
}

Value* widenAtomic(LaneValues& lanes, AtomicRMWInst& update) {
  Constant* identity = identityOf(update);
  if (!identity || !lanes.shapes.shapeOf(update.getPointerOperand()).isUniform()) {
    lanes.remark(update, "atomic operation runs lane by lane");
    return replicate(lanes, update);
  }
  IRBuilderBase& builder = lanes.builder;
  const AtomicRMWInst::BinOp operation = update.getOperation();
  Value* totals =
      scanLanes(lanes, lanes.vectorOf(update.getValOperand()), identity, [&](Value* a, Value* b) {
        return buildAtomicRMWValue(operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation,
                                   builder, a, b);
      });
  Instruction* once = update.clone();
  once->setOperand(0, lanes.baseOf(update.getPointerOperand()));
  once->setOperand(1, builder.CreateExtractElement(totals, lanes.width - 1));
  builder.Insert(once);
  return buildAtomicRMWValue(operation, builder, lanes.broadcast(once),
                             shiftLanes(lanes, totals, 1, identity));
}

} // namespace lanewise::compiler
