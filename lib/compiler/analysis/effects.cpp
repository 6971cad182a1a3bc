#include "compiler/analysis/effects.h"

#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Whether running `instruction` twice could show. Private memory starts afresh with each chunk.
bool hasEffect(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction))
    return !isPrivate(store->getPointerOperand());
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      call && call->getIntrinsicID() == Intrinsic::masked_store)
    return !isPrivate(call->getArgOperand(1));
  return instruction.mayWriteToMemory() && !isa<NoAliasScopeDeclInst, AssumeInst>(instruction) &&
         is_contained({Primitive::None, Primitive::Barrier, Primitive::Append},
                      calledPrimitive(&instruction));
}

} // namespace

DenseSet<const Instruction*> instructionsAfterEffects(const ShapeAnalysis& shapes) {
  DenseSet<const Instruction*> late;
  DenseSet<const BasicBlock*> reached;
  bool afterMaskedEffect = false;
  for (const BasicBlock* block : shapes.order().blocks()) {
    const Loop* loop = shapes.order().loops().getLoopFor(block);
    auto blockHasEffect = [](const BasicBlock* member) { return any_of(*member, hasEffect); };
    bool after = afterMaskedEffect || reached.contains(block) ||
                 (loop && loop->getHeader() == block && any_of(loop->blocks(), blockHasEffect));
    for (const Instruction& instruction : *block) {
      if (after)
        late.insert(&instruction);
      after |= hasEffect(instruction);
    }
    if (after)
      reached.insert_range(successors(block));
    afterMaskedEffect |= after && !shapes.leaderOf(block)->isEntryBlock();
  }
  return late;
}

bool precedesAllEffects(const BasicBlock& block) {
  const SmallPtrSet<const BasicBlock*, 16> earlier(from_range, inverse_depth_first(&block));
  const SmallPtrSet<const BasicBlock*, 16> later(from_range, depth_first(&block));
  return all_of(*block.getParent(), [&](const BasicBlock& other) {
    return (later.contains(&other) && !earlier.contains(&other)) || none_of(other, hasEffect);
  });
}

} // namespace lanewise::compiler
