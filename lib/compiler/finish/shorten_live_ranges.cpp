// Keeps the back end's time linear in the size of a huge function.
//
// Instruction selection is quadratic in the size of a block, and register allocation grows with the
// product of live values and blocks. Runs last. Leaves a huge function in short stretches that pass
// values to each other through the stack, where most of them would end up anyway.
#include "compiler/finish/passes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr unsigned stretchLength = 200;

void splitLongBlocks(Function& function) {
  SmallVector<Instruction*> cuts;
  for (BasicBlock& block : function)
    for (const auto [position, instruction] :
         enumerate(make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())))
      if (position % stretchLength == stretchLength - 1)
        cuts.push_back(const_cast<Instruction*>(&instruction));
  // The back end doesn't merge a block whose address is taken back into its predecessor.
  for (Instruction* cut : reverse(cuts))
    BlockAddress::get(cut->getParent()->splitBasicBlock(cut));
}

Instruction* placeOfUse(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  return isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use)->getTerminator() : user;
}

} // namespace

void shortenLiveRanges(KernelState& state) {
  Function& function = *state.function;
  if (function.getInstructionCount() < hugeFunction)
    return;
  splitLongBlocks(function);
  DenseMap<const BasicBlock*, unsigned> starts;
  unsigned total = 0;
  for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    starts[block] = std::exchange(total, total + block->size());

  for (Instruction* value : instructionsOf<Instruction>(function)) {
    if (isa<AllocaInst>(value))
      continue;
    AllocaInst* slot = nullptr;
    SmallDenseMap<BasicBlock*, Value*> reloads;
    for (Use* use : SmallVector<Use*>(make_pointer_range(value->uses()))) {
      BasicBlock* block = placeOfUse(*use)->getParent();
      if (starts.lookup(block) < starts.lookup(value->getParent()) + 2 * stretchLength)
        continue;
      if (!slot) {
        slot = IRBuilder<>(&*function.getEntryBlock().begin()).CreateAlloca(value->getType());
        slot->setAlignment(std::min(slot->getAlign(), Align(32)));
        new StoreInst(value, slot, false, slot->getAlign(), *value->getInsertionPointAfterDef());
      }
      Value*& reload = reloads[block];
      if (!reload)
        reload = new LoadInst(value->getType(), slot, "", false, slot->getAlign(),
                              block->getFirstNonPHIIt());
      use->set(reload);
    }
  }
}

} // namespace lanewise::compiler
