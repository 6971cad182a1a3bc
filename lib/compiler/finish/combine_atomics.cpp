// Lets a thread add up its atomic updates of a buffer in a small table, and apply the sums later.
//
// Assumes scalar updates, with the marks of findTallies(). Acts on the kernel's entry, which
// applies all sums before it returns.
#include "compiler/analysis/updates.h"
#include "compiler/finish/passes.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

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

void combineAtomics(KernelState& state) {
  Function& entry = *state.function;
  if (entry.hasLocalLinkage())
    return;
  // The optimiser may have given an update of a constant another operation, with the same effect.
  MapVector<std::pair<uint32_t, unsigned>, SmallVector<AtomicRMWInst*>> tallies;
  for (AtomicRMWInst* update : instructionsOf<AtomicRMWInst>(entry))
    if (const auto mark = tallyOf(*update); mark && isBlindUpdate(update))
      tallies[{mark->buffer, operationOf(*update)}].push_back(update);
  for (const auto& updates : make_second_range(tallies)) {
    Tally tally(entry, *updates.front(), tallyOf(*updates.front()).value().slots);
    for (AtomicRMWInst* update : updates)
      tally.take(*update);
  }
}

} // namespace lanewise::compiler
