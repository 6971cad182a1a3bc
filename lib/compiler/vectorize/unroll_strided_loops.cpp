// Unrolls loops in which each work-item walks along a row of its own, as in a matrix-vector product.
//
// The accesses of consecutive iterations then lie side by side for merge-accesses. The order of the
// arithmetic doesn't change. Assumes structured control flow, and keeps it.
#include "compiler/lower/kernel_passes.h"
#include "compiler/optimizer.h"
#include "compiler/vectorize/linear_address.h"
#include "compiler/vectorize/shape_analysis.h"
#include "compiler/vectorize/vector_passes.h"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr unsigned largestBody = 60;
constexpr int64_t blockBytes = 16;

/// How many bytes `pointer` advances in each iteration, or 0 if that is not known.
int64_t advanceOf(const Value* pointer, const Loop& loop) {
  const LinearAddress address = decompose(pointer, loop.getHeader()->getDataLayout());
  int64_t advance = 0;
  for (const auto& [value, extension, factor] : address.terms) {
    if (loop.isLoopInvariant(value))
      continue;
    using namespace PatternMatch;
    const auto* counter = dyn_cast<PHINode>(value);
    if (!counter || !match(counter->getIncomingValueForBlock(loop.getLoopLatch()), m_Add(m_Specific(counter), m_One())))
      return 0;
    advance += factor;
  }
  return loop.isLoopInvariant(address.base) ? advance : 0;
}

/// The iterations that make a block of some strided access, or 0.
unsigned unrollCount(const Loop& loop, const ShapeAnalysis& shapes) {
  if (loop.getNumBlocks() != 1 || loop.getHeader()->size() > largestBody || shapes.isDivergent(&loop))
    return 0;
  for (const Instruction& access : *loop.getHeader()) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (!pointer || getLoadStoreType(&access)->isVectorTy())
      continue;
    const int64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    const std::optional<int64_t> stride = shapes.shapeOf(pointer).stride;
    if ((!stride || std::abs(*stride) > bytes) && advanceOf(pointer, loop) == bytes)
      return std::min<int64_t>(blockBytes / bytes, 4);
  }
  return 0;
}

} // namespace

void unrollStridedLoops(KernelState& state) {
  bool marked = false;
  {
    const ShapeAnalysis shapes(*state.function, state.form.width);
    for (Loop* loop : shapes.order().loops().getLoopsInPreorder()) {
      if (const unsigned count = unrollCount(*loop, shapes); count > 1) {
        addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
        marked = true;
      }
    }
  }
  if (!marked)
    return;
  state.optimizer.run(*state.function, "loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound>,simplifycfg");
  structureControlFlow(state);
}

} // namespace lanewise::compiler
