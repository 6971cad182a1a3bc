// Tests each access through a buffer argument against the buffer's range, for
// LANEWISE_CHECK=bounds.
//
// Assumes an inlined kernel that is not optimised yet. Leaves a work-item that fails a test ending
// there, after it has described the access in abi::BoundsCheck. A pointer that was loaded from
// memory or made from an integer belongs to no argument, and is not tested.
#include "abi/bounds_check.h"

#include "compiler/ir/marks.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/prepare/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

struct Access {
  Instruction* instruction;
  Value* pointer;
  Value* bytes;
  bool writes;
};

SmallVector<Access, 2> accessesOf(Instruction& instruction) {
  auto sized = [&](Value* pointer, Type* type) -> SmallVector<Access, 2> {
    return {{&instruction, pointer,
             ConstantInt::get(Type::getInt64Ty(type->getContext()),
                              instruction.getDataLayout().getTypeStoreSize(type)),
             !isa<LoadInst>(instruction) || hasMark(instruction, Mark::StandsForStore)}};
  };
  if (Value* pointer = getLoadStorePointerOperand(&instruction))
    return sized(pointer, getLoadStoreType(&instruction));
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return sized(instruction.getOperand(0), instruction.getOperand(1)->getType());
  SmallVector<Access, 2> accesses;
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
    accesses.push_back({copy, copy->getRawSource(), copy->getLength(), false});
  if (auto* block = dyn_cast<MemIntrinsic>(&instruction))
    accesses.push_back({block, block->getRawDest(), block->getLength(), true});
  return accesses;
}

/// The buffer arguments that `pointer` may come from, or none if it may come from anything else.
SmallVector<unsigned> buffersOf(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  SmallVector<unsigned> buffers;
  for (const Value* object : objects) {
    if (!isa<Argument>(object) ||
        !is_contained({GlobalSpace, ConstantSpace}, object->getType()->getPointerAddressSpace()))
      return {};
    buffers.push_back(cast<Argument>(object)->getArgNo());
  }
  return buffers;
}

void check(const Access& access, ArrayRef<unsigned> buffers, Value* record, Value* ranges) {
  IRBuilder<> builder(access.instruction);
  Type* word = builder.getInt64Ty();
  auto field = [&](Value* base, uint64_t offset) {
    return builder.CreatePtrAdd(base, builder.getInt64(offset));
  };
  Value* address = builder.CreatePtrToInt(access.pointer, word);
  Value* bytes = builder.CreateZExt(access.bytes, word);
  Value* outside = builder.getTrue();
  for (const unsigned buffer : buffers) {
    Value* range = field(ranges, buffer * sizeof(abi::ArgumentRange));
    Value* begin = builder.CreateLoad(word, field(range, offsetof(abi::ArgumentRange, begin)));
    Value* end = builder.CreateLoad(word, field(range, offsetof(abi::ArgumentRange, end)));
    Value* room = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, end, address);
    Value* before = builder.CreateICmpULT(address, begin);
    outside =
        builder.CreateAnd(builder.CreateOr(before, builder.CreateICmpULT(room, bytes)), outside);
  }
  Instruction* stop =
      SplitBlockAndInsertIfThen(outside, access.instruction, /*Unreachable=*/true,
                                MDBuilder(builder.getContext()).createUnlikelyBranchWeights());

  builder.SetInsertPoint(stop);
  Value* earlier = builder.CreateAtomicRMW(
      AtomicRMWInst::Xchg, field(record, offsetof(abi::BoundsCheck, failed)), builder.getInt64(1),
      Align(8), AtomicOrdering::Monotonic);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNull(earlier), stop, false));
  auto describe = [&](uint64_t offset, Value* value) {
    builder.CreateStore(value, field(record, offset));
  };
  const DebugLoc& location = access.instruction->getDebugLoc();
  describe(offsetof(abi::BoundsCheck, argument), builder.getInt64(buffers.front()));
  describe(offsetof(abi::BoundsCheck, line), builder.getInt64(location ? location.getLine() : 0));
  describe(offsetof(abi::BoundsCheck, writes), builder.getInt64(access.writes));
  describe(offsetof(abi::BoundsCheck, address), address);
  describe(offsetof(abi::BoundsCheck, bytes), bytes);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    describe(offsetof(abi::BoundsCheck, globalId) + dimension * sizeof(uint64_t),
             createQuery(builder, Primitive::GlobalId, dimension));
}

} // namespace

void checkBounds(KernelState& state) {
  Function& kernel = *state.function;
  state.optimizer.run(kernel, "sroa");
  SmallVector<Access> accesses;
  for (Instruction& instruction : instructions(kernel)) {
    append_range(accesses, accessesOf(instruction));
    // An address outside its buffer must be a value that can be tested.
    if (isa<GetElementPtrInst>(instruction))
      instruction.dropPoisonGeneratingFlags();
  }
  IRBuilder<> builder(&kernel.getEntryBlock(),
                      kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* record = createBoundsRecord(builder);
  Value* ranges = builder.CreateLoad(builder.getPtrTy(), record);
  for (const Access& access : accesses)
    if (const SmallVector<unsigned> buffers = buffersOf(access.pointer); !buffers.empty())
      check(access, buffers, record, ranges);
}

} // namespace lanewise::compiler
