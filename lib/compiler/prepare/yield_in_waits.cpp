// Makes each loop that may wait for another work-item a place where the others get to run.
//
// Assumes a chunk with structured control flow, and keeps it. Leaves a __lw_yield on the way back
// to the top of each such loop, every few iterations. If there is any, the kernel then runs as one
// with barriers does.
#include "compiler/analysis/waits.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/prepare/passes.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The iterations from one yield to the next. A loop that only works seldom pays for one, but a
/// lane that waits for its neighbour wastes them all, and sub-groups always have neighbours.
constexpr unsigned scalarPatience = 64;
constexpr unsigned vectorPatience = 4;

bool alwaysMeetsBarrier(const Loop& loop, ArrayRef<CallInst*> barriers,
                        const DominatorTree& dominators) {
  return any_of(barriers, [&](const CallInst* barrier) {
    return loop.contains(barrier) &&
           dominators.dominates(barrier->getParent(), loop.getLoopLatch());
  });
}

void addYield(BasicBlock* latch, BasicBlock* header, unsigned patience) {
  BasicBlock* back = SplitBlockPredecessors(header, latch, ".back");
  IRBuilder<> builder(header, header->begin());
  PHINode* trips = builder.CreatePHI(builder.getInt32Ty(), 2, "trips");
  builder.SetInsertPoint(back->getTerminator());
  Value* next = builder.CreateAdd(trips, builder.getInt32(1));
  for (BasicBlock* from : predecessors(header))
    trips->addIncoming(from == back ? next : builder.getInt32(0), from);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      builder.CreateIsNull(builder.CreateAnd(next, patience - 1)), back->getTerminator(),
      /*Unreachable=*/false, MDBuilder(header->getContext()).createBranchWeights(1, patience)));
  createYield(builder);
}

} // namespace

void yieldInWaits(KernelState& state) {
  const DominatorTree dominators(*state.function);
  const LoopInfo loops(dominators);
  const SmallVector<CallInst*> barriers = callsTo(*state.function, Primitive::Barrier);
  SmallVector<std::pair<BasicBlock*, BasicBlock*>> backEdges;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (!mayWait(*loop, dominators))
      continue;
    state.waits = true;
    if (alwaysMeetsBarrier(*loop, barriers, dominators))
      continue;
    backEdges.emplace_back(loop->getLoopLatch(), loop->getHeader());
    // Lanes can't be parked there, so one that has left would wait for those that wait for it.
    if (any_of(barriers, [&](const CallInst* barrier) { return loop->contains(barrier); }))
      state.addObstacle("a loop that may wait for another work-item holds a barrier");
  }
  if (backEdges.empty())
    return;
  for (const auto& [latch, header] : backEdges)
    addYield(latch, header, state.traits.usesSubGroups ? vectorPatience : scalarPatience);
  state.traits.usesBarriers = state.traits.usesGroups = true;
  structureControlFlow(state);
}

} // namespace lanewise::compiler
