// Lets a thread add up its atomic updates of a buffer in a small table, and apply the sums later.
//
// findTallies() assumes a chunk, and launches whose buffers don't overlap. It marks the updates of
// each buffer that the kernel only updates, with one commutative operation and without looking at
// the results, so that nobody can tell when they happen. combineAtomics() assumes scalar updates,
// and acts on the kernel's entry, which applies all sums before it returns.
#include "compiler/lower/kernel_passes.h"
#include "compiler/primitives.h"
#include "compiler/workgroup/loops.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Holds a number for the buffer, and the slots of its table.
constexpr StringLiteral tallyMetadata = "lanewise.tally";
constexpr size_t mostTallies = 4;
/// Each run of the entry clears the slots, so a few counters get few of them.
constexpr uint32_t counterSlots = 16;
constexpr uint32_t arraySlots = 2048;

AtomicRMWInst::BinOp operationOf(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update.getOperation();
}

bool isBlindUpdate(const Instruction* access) {
  const auto* update = dyn_cast<AtomicRMWInst>(access);
  return update && update->use_empty() && !update->isVolatile() &&
         update->getOrdering() == AtomicOrdering::Monotonic &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::And, AtomicRMWInst::Or,
                       AtomicRMWInst::Xor, AtomicRMWInst::Min, AtomicRMWInst::Max,
                       AtomicRMWInst::UMin, AtomicRMWInst::UMax},
                      operationOf(*update));
}

bool isRelaxed(const Instruction& access) {
  return TypeSwitch<const Instruction*, bool>(&access)
      .Case<LoadInst, StoreInst, AtomicRMWInst>(
          [](const auto* atomic) { return !isStrongerThanMonotonic(atomic->getOrdering()); })
      .Default(false);
}

bool formTally(ArrayRef<Instruction*> accesses) {
  return all_of(accesses, isBlindUpdate) && all_equal(map_range(accesses, [](Instruction* update) {
           return std::pair(operationOf(*cast<AtomicRMWInst>(update)), update->getType());
         }));
}

/// The accesses to each buffer, or nothing if some access might reach any of them, or might tell
/// others that earlier updates are done.
MapVector<const Value*, SmallVector<Instruction*>> accessesByBuffer(Function& function) {
  MapVector<const Value*, SmallVector<Instruction*>> accesses;
  for (Instruction& access : instructions(function)) {
    if (!access.mayReadOrWriteMemory() || calledPrimitive(&access) != Primitive::None ||
        isAssumeLikeIntrinsic(&access))
      continue;
    const std::optional<MemoryLocation> location = MemoryLocation::getOrNone(&access);
    if (!location)
      return {};
    if (location->Ptr->getType()->getPointerAddressSpace() == LocalSpace)
      continue;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(location->Ptr, objects);
    for (const Value* object : objects) {
      if (isBufferArgument(object))
        accesses[object].push_back(&access);
      else if (!isa<AllocaInst, GlobalVariable, Argument>(object))
        return {};
    }
    if (access.isAtomic() && (objects.size() > 1 || !isRelaxed(access)))
      return {};
  }
  return accesses;
}

/// A direct-mapped table of addresses and sums, with a list of the slots in use.
class Tally {
public:
  Tally(Function& entry, AtomicRMWInst& model, uint64_t slots)
      : builder_(&entry.getEntryBlock(), entry.getEntryBlock().begin()), slots_(slots),
        operation_(operationOf(model)), type_(model.getType()),
        layout_(StructType::get(ArrayType::get(model.getPointerOperand()->getType(), slots),
                                ArrayType::get(type_, slots),
                                ArrayType::get(builder_.getInt16Ty(), slots),
                                builder_.getInt64Ty())),
        table_(builder_.CreateAlloca(layout_)) {
    builder_.CreateMemSet(table_, builder_.getInt8(0), 8 * slots, table_->getAlign());
    builder_.CreateStore(builder_.getInt64(0), field(table_, Used));
    claim_ = createClaim(*entry.getParent());
    for (ReturnInst* exit : instructionsOf<ReturnInst>(entry))
      applyAllBefore(*exit);
  }

  void take(AtomicRMWInst& update) {
    builder_.SetInsertPoint(&update);
    Value* address = update.getPointerOperand();
    Value* amount = update.getValOperand();
    if (update.getOperation() == AtomicRMWInst::Sub)
      amount = builder_.CreateNeg(amount);
    Value* slot = builder_.CreateAnd(
        builder_.CreateLShr(builder_.CreatePtrToInt(address, builder_.getInt64Ty()),
                            Log2_32(type_->getIntegerBitWidth() / 8)),
        slots_ - 1);
    Instruction* hit = nullptr;
    Instruction* miss = nullptr;
    SplitBlockAndInsertIfThenElse(builder_.CreateICmpEQ(read(table_, Addresses, slot), address),
                                  &update, &hit, &miss,
                                  MDBuilder(update.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(hit);
    write(table_, Sums, slot,
          buildAtomicRMWValue(operation_, builder_, read(table_, Sums, slot), amount));
    builder_.SetInsertPoint(miss);
    builder_.CreateCall(claim_, {table_, slot, address, amount})
        ->setCallingConv(claim_->getCallingConv());
    update.eraseFromParent();
  }

private:
  enum Field : uint8_t { Addresses, Sums, UsedSlots, Used };

  Type* elementType(Field array) const {
    return layout_->getElementType(array)->getArrayElementType();
  }
  Value* field(Value* table, Field which) {
    return builder_.CreateStructGEP(layout_, table, which);
  }
  Value* read(Value* table, Field array, Value* index) {
    return builder_.CreateLoad(elementType(array),
                               builder_.CreateGEP(elementType(array), field(table, array), index));
  }
  void write(Value* table, Field array, Value* index, Value* value) {
    builder_.CreateStore(value, builder_.CreateGEP(elementType(array), field(table, array), index));
  }

  void apply(Value* table, Value* slot) {
    Value* address = read(table, Addresses, slot);
    builder_.CreateAtomicRMW(operation_, address, read(table, Sums, slot), std::nullopt,
                             AtomicOrdering::Monotonic);
  }

  /// `claim(table, slot, address, amount)` gives a slot to another address.
  Function* createClaim(Module& module) {
    Function* claim = Function::Create(
        FunctionType::get(builder_.getVoidTy(),
                          {table_->getType(), builder_.getInt64Ty(), elementType(Addresses), type_},
                          false),
        GlobalValue::InternalLinkage, "tally.claim", module);
    claim->setDoesNotThrow();
    claim->setCallingConv(CallingConv::PreserveAll);
    Value* table = claim->getArg(0);
    Value* slot = claim->getArg(1);
    builder_.SetInsertPoint(BasicBlock::Create(module.getContext(), "entry", claim));
    emitIf(
        builder_, builder_.CreateIsNotNull(read(table, Addresses, slot)),
        [&] { apply(table, slot); },
        [&] {
          Value* used = builder_.CreateLoad(builder_.getInt64Ty(), field(table, Used));
          write(table, UsedSlots, used, builder_.CreateTrunc(slot, elementType(UsedSlots)));
          builder_.CreateStore(builder_.CreateAdd(used, builder_.getInt64(1)), field(table, Used));
        });
    write(table, Addresses, slot, claim->getArg(2));
    write(table, Sums, slot, claim->getArg(3));
    // A buffer that is too large for the table is likely too large for the caches.
    builder_.CreateIntrinsic(
        Intrinsic::prefetch, {elementType(Addresses)},
        {claim->getArg(2), builder_.getInt32(1), builder_.getInt32(3), builder_.getInt32(1)});
    builder_.CreateRetVoid();
    return claim;
  }

  void applyAllBefore(ReturnInst& exit) {
    builder_.SetInsertPoint(exit.getParent());
    exit.eraseFromParent();
    Value* used = builder_.CreateLoad(builder_.getInt64Ty(), field(table_, Used));
    emitIf(builder_, builder_.CreateIsNotNull(used), [&] {
      emitLoop(builder_, builder_.getInt64(0), used, 1, [&](Value* index) {
        apply(table_, builder_.CreateZExt(read(table_, UsedSlots, index), builder_.getInt64Ty()));
      });
    });
    builder_.CreateRetVoid();
  }

  IRBuilder<> builder_;
  uint64_t slots_;
  AtomicRMWInst::BinOp operation_;
  Type* type_;
  StructType* layout_;
  AllocaInst* table_;
  Function* claim_ = nullptr;
};

} // namespace

void findTallies(KernelState& state) {
  LLVMContext& context = state.function->getContext();
  size_t found = 0;
  for (const auto& [buffer, accesses] : accessesByBuffer(*state.function)) {
    if (!formTally(accesses) || ++found > mostTallies)
      continue;
    const bool areCounters = all_of(accesses, [&](Instruction* update) {
      return update->getOperand(0)->stripInBoundsConstantOffsets() == buffer;
    });
    auto number = [&](uint32_t value) {
      return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value));
    };
    MDNode* name =
        MDNode::get(context, {number(found), number(areCounters ? counterSlots : arraySlots)});
    for (Instruction* update : accesses)
      update->setMetadata(tallyMetadata, name);
    state.form.separateBuffers = true;
  }
}

void combineAtomics(KernelState& state) {
  Function& entry = *state.function;
  if (entry.hasLocalLinkage())
    return;
  // The optimiser may have given an update of a constant another operation, with the same effect.
  MapVector<std::pair<MDNode*, unsigned>, SmallVector<AtomicRMWInst*>> tallies;
  for (AtomicRMWInst* update : instructionsOf<AtomicRMWInst>(entry))
    if (MDNode* name = update->getMetadata(tallyMetadata); name && isBlindUpdate(update))
      tallies[{name, operationOf(*update)}].push_back(update);
  for (const auto& [key, updates] : tallies) {
    Tally tally(entry, *updates.front(),
                mdconst::extract<ConstantInt>(key.first->getOperand(1))->getZExtValue());
    for (AtomicRMWInst* update : updates)
      tally.take(*update);
  }
}

} // namespace lanewise::compiler
