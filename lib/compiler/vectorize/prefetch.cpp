// Prefetches for loops whose vector accesses jump far in each iteration, as grid-stride loops do.
//
// The CPU's own prefetchers don't follow a jump of a page or more. Assumes structured control flow.
// Leaves an llvm.prefetch of a later iteration's address beside each such access.
#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/primitives.h"
#include "compiler/vectorize/passes.h"

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Far enough to cover the latency of memory, near enough that lines of one cache set survive.
constexpr uint64_t iterationsAhead = 8;

/// Whether all lanes step through the loop together, towards a bound on their ids.
bool isGridStrideLoop(const Loop& loop) {
  const auto* latch = cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  return loop.isInnermost() && latch->isConditional() &&
         calledPrimitive(latch->getCondition()) == Primitive::Surely;
}

void prefetchAhead(Instruction& access, const Loop& loop) {
  Value* pointer = getLoadStorePointerOperand(&access);
  IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  PHINode* previous = builder.CreatePHI(builder.getInt64Ty(), 2, "previous");
  builder.SetInsertPoint(&access);
  Value* address = createFirstLane(builder, builder.CreatePtrToInt(pointer, builder.getInt64Ty()));
  previous->addIncoming(builder.getInt64(0), loop.getLoopPreheader());
  previous->addIncoming(address, loop.getLoopLatch());
  Value* ahead =
      builder.CreateMul(builder.CreateSub(address, previous), builder.getInt64(iterationsAhead));
  builder.CreateIntrinsic(Intrinsic::prefetch, pointer->getType(),
                          {builder.CreatePtrAdd(pointer, ahead), builder.getInt32(0),
                           builder.getInt32(3), builder.getInt32(1)});
}

} // namespace

void prefetchGridStrides(KernelState& state) {

  const ShapeAnalysis shapes(*state.function, state.form.width);
  const DominatorTree dominators(*state.function);
  SmallVector<std::pair<Instruction*, const Loop*>> accesses;
  for (const Loop* loop : shapes.order().loops().getLoopsInPreorder()) {
    if (!isGridStrideLoop(*loop))
      continue;
    SmallPtrSet<const Value*, 8> seen;
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction& access : *block) {
        const Value* pointer = getLoadStorePointerOperand(&access);
        if (pointer && pointer->getType()->getPointerAddressSpace() == GlobalSpace &&
            !loop->isLoopInvariant(pointer) &&
            shapes.shapeOf(pointer).stride ==
                block->getDataLayout().getTypeAllocSize(getLoadStoreType(&access)) &&
            dominators.dominates(block, loop->getLoopLatch()) && seen.insert(pointer).second)
          accesses.emplace_back(&access, loop);
      }
    }
  }
  for (const auto& [access, loop] : accesses)
    prefetchAhead(*access, *loop);
}

} // namespace lanewise::compiler
