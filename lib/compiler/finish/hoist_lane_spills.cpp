// Stores a vector once before a loop that takes one lane of it at a time.
//
// The back end would store it again in each iteration. Runs after the last optimisation. Leaves no
// extractelement with a variable index in a block that repeats itself, if the vector is from
// outside that block.
#include "compiler/finish/passes.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The only other predecessor of a block that is a loop by itself.
BasicBlock* entranceOf(BasicBlock& block) {
  SmallVector<BasicBlock*, 2> others(predecessors(&block));
  erase(others, &block);
  return others.size() == 1 && pred_size(&block) == 2 ? others.front() : nullptr;
}

} // namespace

void hoistLaneSpills(KernelState& state) {
  DenseMap<std::pair<Value*, BasicBlock*>, AllocaInst*> slots;
  for (ExtractElementInst* lane : instructionsOf<ExtractElementInst>(*state.function)) {
    auto* vector = dyn_cast<Instruction>(lane->getVectorOperand());
    const uint64_t bits = lane->getDataLayout().getTypeSizeInBits(lane->getType());
    if (isa<Constant>(lane->getIndexOperand()) || !vector ||
        vector->getParent() == lane->getParent() || bits < 8 || !isPowerOf2_64(bits))
      continue;
    BasicBlock* entrance = entranceOf(*lane->getParent());
    if (!entrance)
      continue;
    AllocaInst*& slot = slots[{vector, lane->getParent()}];
    IRBuilder<> builder(&state.function->getEntryBlock().front());
    if (!slot) {
      slot = builder.CreateAlloca(vector->getType());
      slot->setAlignment(std::min(slot->getAlign(), Align(32)));
      builder.SetInsertPoint(entrance->getTerminator());
      builder.CreateAlignedStore(vector, slot, slot->getAlign());
    }
    // An index past the end gives poison, and must not reach past the slot.
    builder.SetInsertPoint(lane);
    Value* index = builder.CreateURem(
        builder.CreateZExtOrTrunc(lane->getIndexOperand(), builder.getInt64Ty()),
        builder.getInt64(cast<FixedVectorType>(vector->getType())->getNumElements()));
    replaceAndErase(*lane, builder.CreateLoad(lane->getType(),
                                              builder.CreateGEP(lane->getType(), slot, index)));
  }
}

} // namespace lanewise::compiler
