// Emits sub-group operations as shuffles. A kernel that has any runs one sub-group in each vector.
#include "abi/primitives.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/target.h"
#include "compiler/target/transpose.h"
#include "compiler/vectorize/wideners.h"

using namespace llvm;

namespace lanewise::compiler {
namespace {

uint64_t constantArgument(const CallInst& call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

Constant* identityOf(abi::LaneOperation operation, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  const bool real = type->isFloatingPointTy();
  switch (operation) {
  case abi::LaneMultiply:
    return real ? ConstantFP::get(type, 1) : ConstantInt::get(type, 1);
  case abi::LaneSignedMin:
    return real ? ConstantFP::getInfinity(type)
                : ConstantInt::get(type, APInt::getSignedMaxValue(bits));
  case abi::LaneSignedMax:
    return real ? ConstantFP::getInfinity(type, true)
                : ConstantInt::get(type, APInt::getSignedMinValue(bits));
  case abi::LaneUnsignedMin:
  case abi::LaneAnd:
    return Constant::getAllOnesValue(type);
  default:
    return Constant::getNullValue(type);
  }
}

Value* combine(IRBuilderBase& builder, abi::LaneOperation operation, Value* a, Value* b) {
  const bool real = a->getType()->isFPOrFPVectorTy();
  switch (operation) {
  case abi::LaneAdd:
    return real ? builder.CreateFAdd(a, b) : builder.CreateAdd(a, b);
  case abi::LaneMultiply:
    return real ? builder.CreateFMul(a, b) : builder.CreateMul(a, b);
  case abi::LaneSignedMin:
    return builder.CreateBinaryIntrinsic(real ? Intrinsic::minnum : Intrinsic::smin, a, b);
  case abi::LaneSignedMax:
    return builder.CreateBinaryIntrinsic(real ? Intrinsic::maxnum : Intrinsic::smax, a, b);
  case abi::LaneUnsignedMin:
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
  case abi::LaneUnsignedMax:
    return builder.CreateBinaryIntrinsic(Intrinsic::umax, a, b);
  case abi::LaneAnd:
    return builder.CreateAnd(a, b);
  case abi::LaneOr:
    return builder.CreateOr(a, b);
  case abi::LaneXor:
    return builder.CreateXor(a, b);
  }
  llvm_unreachable("unknown lane operation");
}

Value* activeOr(LaneValues& lanes, Value* vector, Constant* fill) {
  return lanes.mask
             ? lanes.builder.CreateSelect(lanes.vectorOf(lanes.mask), vector, lanes.broadcast(fill))
             : vector;
}

/// `vector[sources[lane]]` in each lane.
Value* permute(LaneValues& lanes, Value* vector, Value* sources) {
  IRBuilderBase& builder = lanes.builder;
  Type* type = vector->getType();
  const unsigned bits = type->getScalarSizeInBits();
  Value* integers = builder.CreateBitCast(vector, type->getWithNewType(builder.getIntNTy(bits)));
  Value* result = Constant::getNullValue(integers->getType());
  for (unsigned shift = 0; shift < bits; shift += 32) {
    Value* words =
        builder.CreateZExtOrTrunc(builder.CreateLShr(integers, shift), sources->getType());
    Value* moved = builder.CreateZExtOrTrunc(pickWords(builder, lanes.target, words, sources),
                                             integers->getType());
    result = builder.CreateOr(builder.CreateShl(moved, shift), result);
  }
  return builder.CreateBitCast(result, type);
}

Value* shuffle(LaneValues& lanes, CallInst& call) {
  IRBuilderBase& builder = lanes.builder;
  Value* value = call.getArgOperand(0);
  Value* source = call.getArgOperand(1);
  if (lanes.shapes.shapeOf(value).isUniform())
    return lanes.baseOf(value);
  Value* vector = builder.CreateFreeze(lanes.vectorOf(value));
  if (lanes.shapes.shapeOf(source).isUniform())
    return builder.CreateExtractElement(vector,
                                        builder.CreateAnd(lanes.baseOf(source), lanes.width - 1));
  return permute(lanes, vector,
                 builder.CreateAnd(builder.CreateFreeze(lanes.vectorOf(source)), lanes.width - 1));
}

Value* reduce(LaneValues& lanes, CallInst& call) {
  const auto operation = static_cast<abi::LaneOperation>(constantArgument(call, 1));
  Value* totals =
      activeOr(lanes, lanes.vectorOf(call.getArgOperand(0)), identityOf(operation, call.getType()));
  Value* cluster = lanes.baseOf(call.getArgOperand(2));
  // A size of 0 wraps round to the largest, which takes every step.
  Value* lastInCluster = lanes.builder.CreateSub(cluster, lanes.builder.getInt32(1));
  for (unsigned distance = lanes.width / 2; distance != 0; distance /= 2) {
    const SmallVector<int> partners = map_to_vector(
        seq(lanes.width), [&](unsigned lane) { return static_cast<int>(lane ^ distance); });
    Value* combined = combine(lanes.builder, operation, totals,
                              lanes.builder.CreateShuffleVector(totals, partners));
    totals = lanes.builder.CreateSelect(
        lanes.builder.CreateICmpUGE(lastInCluster, lanes.builder.getInt32(distance)), combined,
        totals);
  }
  return lanes.shapes.shapeOf(&call).isUniform()
             ? lanes.builder.CreateExtractElement(totals, uint64_t{0})
             : totals;
}

Value* scan(LaneValues& lanes, CallInst& call) {
  const auto operation = static_cast<abi::LaneOperation>(constantArgument(call, 1));
  Constant* identity = identityOf(operation, call.getType());
  Value* totals =
      scanLanes(lanes, lanes.vectorOf(call.getArgOperand(0)), identity,
                [&](Value* a, Value* b) { return combine(lanes.builder, operation, a, b); });
  return constantArgument(call, 2) != 0 ? totals : shiftLanes(lanes, totals, 1, identity);
}

/// For each mask of eight lanes, the numbers of the active ones, four bits each.
GlobalVariable* packingOrders(Module& module) {
  constexpr StringLiteral name = "lanewise.packing.orders";
  if (GlobalVariable* known = module.getNamedGlobal(name))
    return known;
  std::array<uint32_t, 256> orders{};
  for (uint32_t mask = 1; mask < orders.size(); ++mask)
    orders[mask] = orders[mask & (mask - 1)] << 4 | countr_zero(mask);
  Constant* contents = ConstantDataArray::get(module.getContext(), orders);
  return new GlobalVariable(module, contents->getType(), /*isConstant=*/true,
                            GlobalValue::PrivateLinkage, contents, name);
}

} // namespace

void widenAppend(LaneValues& lanes, CallInst& call) {
  IRBuilderBase& builder = lanes.builder;
  Type* word = builder.getInt32Ty();
  const unsigned count = std::min({lanes.width, lanes.target.wordsPerRegister(), 8U});
  const auto shifts = map_to_vector(seq(count), [](uint32_t lane) { return 4 * lane; });
  Value* active = builder.CreateZExtOrTrunc(
      lanes.bitsOf(lanes.vectorOf(lanes.mask ? lanes.mask : builder.getTrue())), word);
  Value* words = lanes.vectorOf(call.getArgOperand(1));
  Value* address = lanes.baseOf(call.getArgOperand(0));
  for (unsigned first = 0; first < lanes.width; first += count) {
    Value* own = builder.CreateAnd(builder.CreateLShr(active, first), (1 << count) - 1);
    LoadInst* packed =
        builder.CreateLoad(word, builder.CreateGEP(word, packingOrders(*call.getModule()), own));
    packed->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(call.getContext(), {}));
    Value* order = builder.CreateLShr(builder.CreateVectorSplat(count, packed),
                                      ConstantDataVector::get(call.getContext(), shifts));
    Value* part = slice(builder, words, first, count);
    builder.CreateAlignedStore(lanes.target.permuteWords(builder, part, order), address, Align(4));
    address = builder.CreateGEP(word, address, builder.CreateUnaryIntrinsic(Intrinsic::ctpop, own));
  }
}

Value* shiftLanes(LaneValues& lanes, Value* vector, unsigned distance, Constant* fill) {
  const SmallVector<int> sources = map_to_vector(seq(lanes.width), [&](unsigned lane) {
    return static_cast<int>(lane < distance ? lanes.width + lane : lane - distance);
  });
  return lanes.builder.CreateShuffleVector(vector, lanes.broadcast(fill), sources);
}

Value* scanLanes(LaneValues& lanes, Value* vector, Constant* identity,
                 function_ref<Value*(Value*, Value*)> combine) {
  Value* totals = activeOr(lanes, vector, identity);
  for (unsigned distance = 1; distance < lanes.width; distance *= 2)
    totals = combine(shiftLanes(lanes, totals, distance, identity), totals);
  return totals;
}

Value* widenSubGroupOperation(LaneValues& lanes, CallInst& call) {
  switch (calledPrimitive(&call)) {
  case Primitive::Ballot:
    return lanes.builder.CreateZExt(
        lanes.bitsOf(
            activeOr(lanes, lanes.vectorOf(call.getArgOperand(0)), lanes.builder.getFalse())),
        call.getType());
  case Primitive::Shuffle:
    return shuffle(lanes, call);
  case Primitive::Reduce:
    return reduce(lanes, call);
  case Primitive::Scan:
    return scan(lanes, call);
  default:
    // Lanes run in step, so a barrier among them has nothing to wait for.
    return nullptr;
  }
}

} // namespace lanewise::compiler
