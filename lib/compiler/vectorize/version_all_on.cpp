// Gives code under a guard such as `i < n` a copy without a mask, for chunks in which all lanes
// agree.
//
// This serves where a chunk can't give up: after an effect, or in a kernel with barriers. A branch
// whose condition is guessed to be uniform first asks __lw_surely, and goes to a copy of what it
// guards. A loop that lanes leave on such a condition gets a copy that runs until the first lane
// may leave. Assumes structured control flow, and keeps it.
#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/vectorize/passes.h"

#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// A guard in a copy can be versioned in the next round.
constexpr unsigned rounds = 4;
/// The instructions that may be copied in addition to the function's own size.
constexpr uint64_t growthAllowance = 200;

using Blocks = SmallVector<BasicBlock*>;

Value* mapped(const ValueToValueMapTy& copies, Value* value) {
  Value* copy = copies.lookup(value);
  return copy ? copy : value;
}

/// Copies `blocks`, and adds the copies' edges to the phis of the blocks that they leave for.
void copyBlocks(ArrayRef<BasicBlock*> blocks, ValueToValueMapTy& copies) {
  Blocks added;
  for (BasicBlock* block : blocks)
    copies[block] = added.emplace_back(CloneBasicBlock(block, copies, ".all", block->getParent()));
  remapInstructionsInBlocks(added, copies);
  for (const auto [block, copy] : zip(blocks, added))
    for (BasicBlock* successor : successors(block))
      if (!copies.count(successor))
        for (PHINode& phi : successor->phis())
          phi.addIncoming(mapped(copies, phi.getIncomingValueForBlock(block)), copy);
}

/// Makes `branch` go to `target` first if its condition surely leads to successor `side`.
void testFirst(BranchInst& branch, unsigned side, BasicBlock* target) {
  BasicBlock* block = branch.getParent();
  BasicBlock* rest = block->splitBasicBlock(&branch, "mixed");
  IRBuilder<> builder(block->getTerminator());
  Value* condition = side == 0 ? branch.getCondition() : builder.CreateNot(branch.getCondition());
  builder.CreateCondBr(createSurely(builder, condition), target, rest);
  block->getTerminator()->eraseFromParent();
}

class Versioner {
public:
  Versioner(Function& function, unsigned width, uint64_t& budget)
      : shapes_(function, width), dominators_(function), budget_(budget) {}

  bool run() {
    SmallVector<std::function<void()>> changes;
    for (BasicBlock* block : shapes_.order().blocks()) {
      auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (!shapes_.splitsLanes(block) || !shapes_.shapeOf(branch->getCondition()).guessed ||
          hasMark(*branch, Mark::Versioned))
        continue;
      Loop* loop = shapes_.order().loops().getLoopFor(block);
      if (loop && loop->isLoopExiting(block)) {
        if (loop->getExitingBlock() == loop->getLoopLatch() &&
            runsForAll(loop->getLoopPreheader()) && reserve(loop->getBlocks()))
          changes.emplace_back([loop, branch] { versionLoop(*loop, *branch); });
      } else if (runsForAll(block)) {
        std::array<Blocks, 2> guarded{guardedBy(*branch, 0), guardedBy(*branch, 1)};
        if (!guarded[0].empty() || !guarded[1].empty())
          changes.emplace_back([branch, guarded] { versionBranch(*branch, guarded); });
      }
    }
    for (const auto& change : changes)
      change();
    return !changes.empty();
  }

private:
  bool runsForAll(const BasicBlock* block) const {
    return shapes_.leaderOf(block)->isEntryBlock() && !taken_.contains(block);
  }

  /// Takes `blocks` out of the budget, if a copy of them would gain anything.
  bool reserve(ArrayRef<BasicBlock*> blocks) {
    uint64_t size = 0;
    bool accessesMemory = false;
    for (const BasicBlock* block : blocks) {
      size += block->size();
      for (const Instruction& instruction : *block) {
        if (calledPrimitive(&instruction) == Primitive::Barrier)
          return false;
        accessesMemory |= isa<LoadInst, StoreInst>(instruction);
      }
    }
    if (!accessesMemory || size > budget_)
      return false;
    budget_ -= size;
    taken_.insert_range(blocks);
    return true;
  }

  /// The blocks that only one side of `branch` leads to, if they are worth copying.
  Blocks guardedBy(const BranchInst& branch, unsigned side) {
    Blocks blocks;
    if (branch.getSuccessor(side)->getSinglePredecessor())
      dominators_.getDescendants(branch.getSuccessor(side), blocks);
    return reserve(blocks) ? blocks : Blocks();
  }

  static void versionBranch(BranchInst& branch, const std::array<Blocks, 2>& guarded) {
    setMark(branch, Mark::Versioned);
    for (const unsigned side : {0U, 1U}) {
      BasicBlock* from = branch.getParent();
      BasicBlock* target = branch.getSuccessor(side);
      if (!guarded[side].empty()) {
        ValueToValueMapTy copies;
        copyBlocks(guarded[side], copies);
        testFirst(branch, side, cast<BasicBlock>(copies[target]));
      } else if (!target->getSinglePredecessor()) {
        testFirst(branch, side, target);
        for (PHINode& phi : target->phis())
          phi.addIncoming(phi.getIncomingValueForBlock(branch.getParent()), from);
      }
    }
  }

  static void versionLoop(const Loop& loop, BranchInst& latch) {
    setMark(latch, Mark::Versioned);
    BasicBlock* preheader = loop.getLoopPreheader();
    BasicBlock* header = loop.getHeader();
    ValueToValueMapTy copies;
    copyBlocks(loop.getBlocks(), copies);
    auto* copiedHeader = cast<BasicBlock>(copies[header]);
    auto* copiedLatch = cast<BranchInst>(copies[&latch]);
    BasicBlock* repeating = copiedLatch->getParent();
    preheader->getTerminator()->replaceSuccessorWith(header, copiedHeader);

    // Once lanes may disagree, the copy's own branch hands them over to the original loop.
    const unsigned side = latch.getSuccessor(0) == header ? 0 : 1;
    testFirst(*copiedLatch, side, copiedHeader);
    copiedHeader->replacePhiUsesWith(copiedLatch->getParent(), repeating);
    copiedLatch->setSuccessor(side, header);
    for (PHINode& phi : header->phis()) {
      phi.addIncoming(mapped(copies, phi.getIncomingValueForBlock(latch.getParent())),
                      copiedLatch->getParent());
      phi.removeIncomingValue(preheader);
    }
  }

  ShapeAnalysis shapes_;
  DominatorTree dominators_;
  uint64_t& budget_;
  DenseSet<const BasicBlock*> taken_;
};

} // namespace

void versionAllOn(KernelState& state) {
  uint64_t budget = state.function->getInstructionCount() + growthAllowance;
  for (unsigned round = 0;
       round < rounds && Versioner(*state.function, state.form.width, budget).run(); ++round)
    structureControlFlow(state);
}

} // namespace lanewise::compiler
