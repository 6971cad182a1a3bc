// Runs an instruction lane by lane, and spares atomics that where one operation can do for all.
#include "compiler/ir/primitives.h"
#include "compiler/vectorize/lane_addresses.h"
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

/// Gives what `value` holds in a lane. With `takesAll` it is asked for each lane, by a constant.
std::function<Value*(Value*)> laneGetter(LaneValues& lanes, Value* value, bool takesAll) {
  if (lanes.shapes.shapeOf(value).isExact())
    return [&lanes, value](Value* lane) { return lanes.affineLane(value, lane); };
  const auto address =
      value->getType()->isPointerTy() ? IndexedAddress::of(lanes.shapes, value) : std::nullopt;
  if (address && takesAll)
    return [addresses = laneAddresses(lanes, value)](Value* lane) {
      return addresses[cast<ConstantInt>(lane)->getZExtValue()];
    };
  if (address)
    return [&lanes, address = *address, base = emitBase(lanes, *address),
            indices = recomputeVector(lanes, address->index)](Value* lane) {
      return address.at(lanes.builder, base, lanes.builder.CreateExtractElement(indices, lane));
    };
  return [&lanes, value, vector = recomputeVector(lanes, value)](Value* lane) {
    return lanes.extractLane(vector, value->getType(), lane);
  };
}

} // namespace

Value* replicate(LaneValues& lanes, Instruction& instruction) {
  IRBuilderBase& builder = lanes.builder;
  constexpr unsigned widestUnrolled = 16;
  const bool unrolls = !lanes.mask && !isa<CallInst>(instruction) && lanes.width <= widestUnrolled;
  const auto operands = map_to_vector(instruction.operand_values(), [&](Value* operand) {
    return laneGetter(lanes, operand, unrolls);
  });
  Value* result = instruction.use_empty()
                      ? nullptr
                      : Constant::getNullValue(widenType(instruction.getType(), lanes.width));
  auto runLane = [&](Value* lane) {
    Instruction* copy = instruction.clone();
    for (const auto [operand, inLane] : zip(copy->operands(), operands))
      operand.set(inLane(lane));
    copy->setAAMetadata(AAMDNodes());
    builder.Insert(copy);
    if (result)
      result = lanes.insertLane(result, copy, lane);
  };

  if (unrolls) {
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
