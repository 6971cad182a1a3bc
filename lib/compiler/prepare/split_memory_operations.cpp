// Turns block copies and accesses of whole aggregates into loads and stores of their elements.
//
// Leaves a memcpy or memset only if it is of unknown length, or if it is longer than a block and
// involves no private array that could be laid out lane by lane. The vectoriser runs what is left
// one lane at a time.
#include "compiler/prepare/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr uint64_t mostUnrolledElements = 32;
/// Past this many bytes, it is faster for each lane to move its block than to transpose it twice.
constexpr uint64_t longestSharedBlock = 16;
constexpr uint64_t largestSplitAggregateBytes = 1024;

/// Calls `visit` with the indices and the byte offset of each member of `type` that is no
/// aggregate.
void forEachLeaf(Type* type, const DataLayout& dataLayout, SmallVectorImpl<unsigned>& path,
                 uint64_t offset, function_ref<void(Type*, uint64_t)> visit) {
  if (!type->isAggregateType())
    return visit(type, offset);
  auto* record = dyn_cast<StructType>(type);
  const uint64_t count = record ? record->getNumElements() : type->getArrayNumElements();
  for (unsigned index = 0; index < count; ++index) {
    Type* member = ExtractValueInst::getIndexedType(type, index);
    const uint64_t inner = record ? dataLayout.getStructLayout(record)->getElementOffset(index)
                                  : dataLayout.getTypeAllocSize(member) * index;
    path.push_back(index);
    forEachLeaf(member, dataLayout, path, offset + inner, visit);
    path.pop_back();
  }
}

void splitAggregateAccess(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const DataLayout& dataLayout = access.getDataLayout();
  if (!type->isAggregateType() || dataLayout.getTypeAllocSize(type) > largestSplitAggregateBytes)
    return;
  IRBuilder<> builder(&access);
  auto* store = dyn_cast<StoreInst>(&access);
  Value* loaded = PoisonValue::get(type);
  SmallVector<unsigned> path;
  forEachLeaf(type, dataLayout, path, 0, [&](Type* leaf, uint64_t offset) {
    Value* address =
        builder.CreatePtrAdd(getLoadStorePointerOperand(&access), builder.getInt64(offset));
    const Align alignment = commonAlignment(getLoadStoreAlignment(&access), offset);
    if (store)
      builder.CreateAlignedStore(builder.CreateExtractValue(store->getValueOperand(), path),
                                 address, alignment, access.isVolatile());
    else
      loaded = builder.CreateInsertValue(
          loaded, builder.CreateAlignedLoad(leaf, address, alignment, access.isVolatile()), path);
  });
  if (!store)
    access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

/// The size of the elements of the private array that `pointer` points into, or 0.
uint64_t privateElementBytes(const Value* pointer) {
  const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
  if (!array)
    return 0;
  Type* element = array->getAllocatedType();
  while (element->isAggregateType() && element->getNumContainedTypes() != 0)
    element = element->getContainedType(0);
  return array->getDataLayout().getTypeAllocSize(element);
}

void splitBlockOperation(MemIntrinsic& call) {
  const auto* length = dyn_cast<ConstantInt>(call.getLength());
  if (!length || length->isZero() || isa<MemMoveInst>(call))
    return;
  auto* copy = dyn_cast<MemCpyInst>(&call);
  uint64_t privateBytes = privateElementBytes(call.getRawDest());
  if (copy && privateBytes == 0)
    privateBytes = privateElementBytes(copy->getRawSource());
  const uint64_t bytes = MinAlign(length->getZExtValue(), privateBytes ? privateBytes : 16);
  const uint64_t count = length->getZExtValue() / bytes;
  if (privateBytes == 0 && length->getZExtValue() > longestSharedBlock)
    return;

  IRBuilder<> builder(&call);
  Type* element = bytes <= 8 ? static_cast<Type*>(builder.getIntNTy(bytes * 8))
                             : FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
  auto moveElement = [&](Value* index) {
    Value* value =
        copy ? builder.CreateAlignedLoad(
                   element, builder.CreateGEP(element, copy->getRawSource(), index),
                   commonAlignment(copy->getSourceAlign().valueOrOne(), bytes), call.isVolatile())
             : builder.CreateBitCast(
                   builder.CreateVectorSplat(bytes, cast<MemSetInst>(call).getValue()), element);
    builder.CreateAlignedStore(value, builder.CreateGEP(element, call.getRawDest(), index),
                               commonAlignment(call.getDestAlign().valueOrOne(), bytes),
                               call.isVolatile());
  };
  if (count <= mostUnrolledElements) {
    for (uint64_t index = 0; index < count; ++index)
      moveElement(builder.getInt64(index));
  } else {
    const auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), call.getIterator());
    builder.SetInsertPoint(body);
    moveElement(index);
  }
  call.eraseFromParent();
}

} // namespace

void splitMemoryOperations(KernelState& state) {
  // A loop made for a copy must not carry variables out of the entry block.
  BasicBlock& entry = state.function->getEntryBlock();
  for (AllocaInst* variable : instructionsOf<AllocaInst>(*state.function))
    if (isa<Constant>(variable->getArraySize()))
      variable->moveBefore(entry, entry.begin());
  for (Instruction* instruction : instructionsOf<Instruction>(*state.function)) {
    if (isa<LoadInst, StoreInst>(instruction))
      splitAggregateAccess(*instruction);
    else if (auto* call = dyn_cast<MemIntrinsic>(instruction))
      splitBlockOperation(*call);
  }
}

} // namespace lanewise::compiler
