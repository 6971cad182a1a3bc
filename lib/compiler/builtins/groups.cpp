// Sub-group functions, and the work-group functions that are built from them.
#include "abi/primitives.h"
#include "compiler/builtins/emit.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

/// The name that the lane primitives have for a scalar type.
StringRef primitiveSuffix(Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  if (type->isFloatingPointTy())
    return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  return bits == 8 ? "uchar" : bits == 16 ? "ushort" : bits == 32 ? "uint" : "ulong";
}

Value* laneOf(Builder& builder) {
  return builder.query("sub_group_lane", builder.getInt32Ty());
}

Value* maxSize(Builder& builder) {
  return builder.query("max_sub_group_size", builder.getInt32Ty());
}

Value* ballot(Builder& builder, Value* predicate) {
  auto* call = cast<CallInst>(builder.collective("ballot", builder.getInt32Ty(), predicate));
  call->addParamAttr(0, Attribute::ZExt);
  return call;
}

Value* firstActiveLane(Builder& builder) {
  return builder.CreateBinaryIntrinsic(Intrinsic::cttz, ballot(builder, builder.getTrue()),
                                       builder.getFalse());
}

/// Applies `move` to each element as an integer of at least `minimumBits`.
Value* moveBits(Builder& builder, Value* value, unsigned minimumBits,
                function_ref<Value*(Value*)> move) {
  return builder.perElement(value, [&](Values scalar) -> Value* {
    Type* type = scalar[0]->getType();
    const unsigned size = type->isPointerTy() ? 64 : type->getScalarSizeInBits();
    Value* bits = builder.CreateBitOrPointerCast(scalar[0], builder.getIntNTy(size));
    Value* moved = move(builder.CreateZExt(bits, builder.getIntNTy(std::max(size, minimumBits))));
    return builder.CreateBitOrPointerCast(builder.CreateTrunc(moved, bits->getType()), type);
  });
}

Value* shuffle(Builder& builder, Value* value, Value* lane) {
  return moveBits(builder, value, 8, [&](Value* bits) {
    return builder.collective("shuffle_" + primitiveSuffix(bits->getType()), bits->getType(),
                              {bits, lane});
  });
}

/// A reduction or scan, as named after the prefix of the function.
struct Combination {
  enum Kind { Reduce, Inclusive, Exclusive } kind;
  abi::LaneOperation operation;
  bool isLogical;
};

std::optional<Combination> parseCombination(StringRef name, bool isSigned) {
  Combination::Kind kind = Combination::Reduce;
  if (name.consume_front("scan_inclusive_"))
    kind = Combination::Inclusive;
  else if (name.consume_front("scan_exclusive_"))
    kind = Combination::Exclusive;
  else if (!name.consume_front("reduce_"))
    return std::nullopt;
  const bool isLogical = name.consume_front("logical_");
  const auto operation = StringSwitch<std::optional<abi::LaneOperation>>(name)
                             .Case("add", abi::LaneAdd)
                             .Case("mul", abi::LaneMultiply)
                             .Case("min", isSigned ? abi::LaneSignedMin : abi::LaneUnsignedMin)
                             .Case("max", isSigned ? abi::LaneSignedMax : abi::LaneUnsignedMax)
                             .Case("and", abi::LaneAnd)
                             .Case("or", abi::LaneOr)
                             .Case("xor", abi::LaneXor)
                             .Default(std::nullopt);
  if (!operation)
    return std::nullopt;
  return Combination{kind, *operation, isLogical};
}

Value* combineLanes(Builder& builder, const Combination& how, Value* value, Value* cluster) {
  Type* type = value->getType();
  Value* operation = builder.getInt32(how.operation);
  if (how.kind == Combination::Reduce)
    return builder.collective("reduce_" + primitiveSuffix(type), type, {value, operation, cluster});
  return builder.collective(
      "scan_" + primitiveSuffix(type), type,
      {value, operation, builder.getInt1(how.kind == Combination::Inclusive)});
}

Value* emitCombination(Builder& builder, const Call& call, const Combination& how) {
  Value* cluster = call.arguments.size() == 2
                       ? builder.CreateZExtOrTrunc(call[1], builder.getInt32Ty())
                       : builder.getInt32(0);
  return builder.perElement(call[0], [&](Values scalar) {
    if (!how.isLogical)
      return combineLanes(builder, how, scalar[0], cluster);
    Value* truth = builder.CreateZExt(builder.CreateIsNotNull(scalar[0]), builder.getInt32Ty());
    Value* result = builder.CreateAnd(combineLanes(builder, how, truth, cluster), 1);
    return builder.CreateZExtOrTrunc(result, scalar[0]->getType());
  });
}

/// The functions that ask about the active lanes.
Value* emitVote(Builder& builder, const Call& call, StringRef name) {
  if (name == "elect") {
    Value* first = firstActiveLane(builder);
    return builder.CreateICmpEQ(laneOf(builder), first);
  }
  if (call.arguments.size() != 1)
    return nullptr;
  if (name == "any")
    return builder.CreateIsNotNull(ballot(builder, builder.CreateIsNotNull(call[0])));
  if (name == "all")
    return builder.CreateIsNull(ballot(builder, builder.CreateIsNull(call[0])));
  if (name != "all_equal")
    return nullptr;
  Value* first = shuffle(builder, call[0], firstActiveLane(builder));
  Value* differs = builder.CreateCmp(
      first->getType()->isFPOrFPVectorTy() ? CmpInst::FCMP_UNE : CmpInst::ICMP_NE, call[0], first);
  if (differs->getType()->isVectorTy())
    differs = builder.CreateOrReduce(differs);
  return builder.CreateIsNull(ballot(builder, differs));
}

/// The lane that a shuffle of one value reads, or null if `name` is no such function.
Value* sourceLane(Builder& builder, const Call& call, StringRef name) {
  if (name == "broadcast_first")
    return firstActiveLane(builder);
  if (call.arguments.size() < 2 || !call[1]->getType()->isIntegerTy())
    return nullptr;
  const auto operand = [&](size_t index) {
    return builder.CreateZExtOrTrunc(call[index], builder.getInt32Ty());
  };
  Value* amount = operand(1);
  if (name == "shuffle" || name == "broadcast")
    return amount;
  if (name == "shuffle_xor")
    return builder.CreateXor(laneOf(builder), amount);
  if (name == "shuffle_up")
    return builder.CreateSub(laneOf(builder), amount);
  if (name != "shuffle_down" && name != "rotate")
    return nullptr;
  Value* lane = laneOf(builder);
  Value* ahead = builder.CreateAdd(lane, amount);
  if (call.arguments.size() == 2)
    return ahead;
  Value* inCluster = builder.CreateSub(operand(2), builder.getInt32(1));
  return builder.CreateXor(lane, builder.CreateAnd(builder.CreateXor(lane, ahead), inCluster));
}

/// Intel's relative shuffles read from two values laid end to end.
Value* emitShuffleOfTwo(Builder& builder, const Call& call, bool isUp) {
  Value* lane = laneOf(builder);
  Value* size = maxSize(builder);
  Value* index = builder.CreateAdd(lane, isUp ? builder.CreateSub(size, call[2]) : call[2]);
  Value* first = shuffle(builder, call[0], index);
  Value* second = shuffle(builder, call[1], index);
  return builder.CreateSelect(builder.CreateICmpULT(index, size), first, second);
}

/// Element n of each lane lies n whole sub-groups, or n rows of an image, after the first.
Value* emitBlockAccess(Builder& builder, const Call& call, bool isWrite) {
  const bool isImage = call.arguments.size() == 2u + isWrite;
  Type* type = isWrite ? call.arguments.back()->getType() : call.type;
  Type* scalar = type->getScalarType();
  const auto address = [&](unsigned index) {
    Value* start = builder.CreateMul(maxSize(builder), builder.getInt32(index));
    return builder.CreateGEP(scalar, call[0], builder.CreateAdd(start, laneOf(builder)));
  };
  if (isImage && !scalar->isIntegerTy(32))
    return nullptr;
  if (!isWrite)
    return builder.assemble(type, [&](unsigned index) -> Value* {
      if (isImage)
        return builder.callLibrary("readImageBlock", {call[0], call[1], builder.getInt32(index)});
      return builder.CreateLoad(scalar, address(index));
    });
  for (unsigned index = 0; index < elementCount(type); ++index) {
    Value* value = builder.element(call.arguments.back(), index);
    if (isImage)
      builder.callLibrary("writeImageBlock", {call[0], call[1], builder.getInt32(index), value});
    else
      builder.CreateStore(value, address(index));
  }
  return call[0];
}

/// The other functions take whichever lanes are active.
bool needsWholeSubGroup(StringRef name) {
  return is_contained({"any", "all", "broadcast"}, name) || name.starts_with("reduce_") ||
         name.starts_with("scan_") || name.starts_with("block_");
}

Value* emitSubGroupFunction(Builder& builder, const Call& call, StringRef name) {
  if (!name.consume_front("non_uniform_") && !name.consume_front("clustered_") &&
      needsWholeSubGroup(name))
    builder.collective("converge", builder.getVoidTy());
  if (Value* truth = emitVote(builder, call, name))
    return builder.CreateZExt(truth, call.type);
  if (call.arguments.empty())
    return nullptr;
  if (const auto how = parseCombination(name, call.parameter(0).isSigned))
    return emitCombination(builder, call, *how);
  if ((name == "shuffle_up" || name == "shuffle_down") && call.arguments.size() == 3)
    return emitShuffleOfTwo(builder, call, name == "shuffle_up");
  if (Value* lane = sourceLane(builder, call, name))
    return shuffle(builder, call[0], lane);
  if (name.starts_with("block_read") || name.starts_with("block_write"))
    return emitBlockAccess(builder, call, name.starts_with("block_write"));
  return builder.callLibrary(call.name, call.arguments);
}

Value* emitWorkGroupFunction(Builder& builder, const Call& call, StringRef name) {
  if (name == "broadcast") {
    SmallVector<Value*, 4> arguments(4, builder.getInt64(0));
    for (size_t index = 1; index < std::min<size_t>(call.arguments.size(), 4); ++index)
      arguments[index] = builder.CreateZExt(call[index], builder.getInt64Ty());
    return moveBits(builder, call[0], 64, [&](Value* bits) {
      arguments[0] = bits;
      return builder.callLibrary("broadcastInGroup", arguments);
    });
  }
  const auto how = parseCombination(name, call.parameter(0).isSigned);
  if (!how)
    return builder.callLibrary(call.name, call.arguments);
  builder.collective("converge", builder.getVoidTy());
  return builder.perElement(call[0], [&](Values scalar) -> Value* {
    Type* type = scalar[0]->getType();
    Value* value = builder.widen(scalar[0]);
    // At the top of a word, a narrow integer has the same order and the same identities.
    const unsigned spare = type->isIntegerTy() ? 32 - std::min(type->getIntegerBitWidth(), 32U) : 0;
    if (spare != 0)
      value = builder.CreateShl(builder.CreateZExt(value, builder.getInt32Ty()), spare);
    Value* result = builder.callLibrary("combineInGroup",
                                        {value, builder.getInt32(how->operation),
                                         builder.getInt1(how->kind == Combination::Reduce),
                                         builder.getInt1(how->kind == Combination::Inclusive)});
    if (result && spare != 0)
      return builder.CreateTrunc(builder.CreateLShr(result, spare), type);
    return result ? convertFloat(builder, result, type) : nullptr;
  });
}

} // namespace

Value* emitGroupFunction(Builder& builder, const Call& call) {
  StringRef name = call.name;
  if (name.consume_front("sub_group_") || name.consume_front("intel_sub_group_"))
    return emitSubGroupFunction(builder, call, name);
  if (name.consume_front("work_group_") && !call.arguments.empty())
    return emitWorkGroupFunction(builder, call, name);
  if (name.starts_with("get_sub_group_"))
    return builder.callLibrary(name, call.arguments);
  return nullptr;
}

} // namespace lanewise::compiler::builtins
