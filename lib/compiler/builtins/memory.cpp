// Vector loads and stores, asynchronous copies and prefetches.
#include "compiler/builtins/emit.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

/// vloadn, vload_halfn, vloada_halfn and the stores that match them.
Value* emitVectorAccess(Builder& builder, const Call& call) {
  StringRef name = call.name;
  const bool isStore = name.consume_front("vstore");
  if (!(isStore || name.consume_front("vload")) || call.arguments.size() != 2u + isStore)
    return nullptr;
  const bool isPadded = name.consume_front("a");
  const bool isHalf = name.consume_front("_half");
  name = name.drop_while(isDigit);
  const Rounding rounding = consumeRounding(name).value_or(Rounding::NearestEven);
  Value* offset = call[isStore];
  Value* base = call.arguments.back();
  if (!name.empty() || !offset->getType()->isIntegerTy() || !base->getType()->isPointerTy())
    return nullptr;

  Type* valueType = isStore ? call[0]->getType() : call.type;
  Type* storedType = isHalf ? valueType->getWithNewType(builder.getHalfTy()) : valueType;
  const unsigned count = elementCount(storedType);
  Type* slot = ArrayType::get(storedType->getScalarType(), isPadded ? PowerOf2Ceil(count) : count);
  Value* address = builder.CreateGEP(slot, base, builder.CreateZExt(offset, builder.getInt64Ty()));
  const Align alignment(storedType->getScalarSizeInBits() / 8);
  if (isStore)
    return builder.CreateAlignedStore(convertFloat(builder, call[0], storedType, rounding), address,
                                      alignment);
  return convertFloat(builder, builder.CreateAlignedLoad(storedType, address, alignment),
                      valueType);
}

/// Each work-item copies its share at once, so waiting for the event is a barrier.
Value* emitAsyncCopy(Builder& builder, const Call& call, Value* stride, Value* elementBytes) {
  elementBytes = builder.CreateZExt(elementBytes, builder.getInt64Ty());
  const auto* known = dyn_cast<ConstantInt>(elementBytes);
  const unsigned wordBytes = known ? MinAlign(known->getZExtValue(), 8) : 1;
  // The stride is that of the side in global memory.
  const bool toLocal = call[0]->getType()->getPointerAddressSpace() == 3;
  Value* one = builder.getInt64(1);
  // SPIR-V allows integers of other widths than size_t.
  stride = builder.CreateZExt(stride, one->getType());
  Value* count = builder.CreateZExt(call[2], one->getType());
  Value* destination = builder.CreateAddrSpaceCast(call[0], builder.getPtrTy(4));
  Value* source = builder.CreateAddrSpaceCast(call[1], builder.getPtrTy(4));
  Value* copy =
      builder.callLibrary("copyInGroup" + utostr(8 * wordBytes),
                          {destination, toLocal ? one : stride, source, toLocal ? stride : one,
                           count, builder.CreateUDiv(elementBytes, builder.getInt64(wordBytes))});
  return copy ? call.arguments.back() : nullptr;
}

} // namespace

Value* emitMemoryFunction(Builder& builder, const Call& call) {
  Value* pointeeBytes = builder.getInt64(std::max(call.parameter(0).bytes, 1U));
  if (call.is("async_work_group_copy", 4))
    return emitAsyncCopy(builder, call, builder.getInt64(1), pointeeBytes);
  if (call.is("async_work_group_strided_copy", 5))
    return emitAsyncCopy(builder, call, call[3], pointeeBytes);
  // SPIR-V gives the size with untyped pointers.
  if (call.is("async_work_group_strided_copy", 6))
    return emitAsyncCopy(builder, call, call[3], call[4]);
  if (call.is("wait_group_events", 2))
    return builder.collective("barrier", builder.getVoidTy());
  // The CPU's own prefetcher does better than an instruction for each lane would.
  if (call.is("prefetch", 2))
    return call[0];
  return emitVectorAccess(builder, call);
}

} // namespace lanewise::compiler::builtins
