// Unrolls loops in which each work-item walks along a row of its own, as in a matrix-vector
// product.
//
// The accesses of consecutive iterations then lie side by side for merge-accesses. The order of the
// arithmetic doesn't change. Assumes structured control flow, and keeps it.
#include "compiler/analysis/access.h"
#include "compiler/analysis/effects.h"
#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/target/transpose.h"
#include "compiler/vectorize/passes.h"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr unsigned largestBody = 60;

/// Lets `base[start + k]` with an unsigned 32-bit index count as consecutive addresses, by
/// requiring before the loop that the sum can't wrap.
void ruleOutWraps(const Loop& loop) {
  using namespace PatternMatch;
  Value* counter = nullptr;
  Value* bound = nullptr;
  BasicBlock* body = loop.getHeader();
  if (!match(
          body->getTerminator(),
          m_Br(m_SpecificICmp(ICmpInst::ICMP_ULT, m_Add(m_Value(counter), m_One()), m_Value(bound)),
               m_SpecificBB(body), m_BasicBlock())) ||
      !loop.isLoopInvariant(bound) || !isa<PHINode>(counter) ||
      cast<PHINode>(counter)->getParent() != body ||
      !match(cast<PHINode>(counter)->getIncomingValueForBlock(body),
             m_Add(m_Specific(counter), m_One())))
    return;
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  Value* first = cast<PHINode>(counter)->getIncomingValueForBlock(loop.getLoopPreheader());
  for (User* sum : counter->users()) {
    Value* start = nullptr;
    if (!match(sum, m_c_Add(m_Specific(counter), m_Value(start))) || !loop.isLoopInvariant(start) ||
        none_of(sum->users(), IsaPred<ZExtInst>))
      continue;
    createRequire(builder, builder.CreateIsNotNeg(builder.CreateOr({start, first, bound})));
    cast<Instruction>(sum)->setHasNoUnsignedWrap();
  }
}

/// The iterations that make a stretch of some strided access, or 0.
unsigned unrollCount(const Loop& loop, const ShapeAnalysis& shapes, const Target& target) {
  for (const Instruction& access : *loop.getHeader()) {
    if (!walksAlongRow(access, loop, shapes) || getLoadStoreType(&access)->isVectorTy())
      continue;
    return elementsPerStretch(target,
                              access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
  }
  return 0;
}

} // namespace

void unrollStridedLoops(KernelState& state) {
  bool marked = false;
  {
    const ShapeAnalysis shapes(*state.function, state.form.width);

    for (Loop* loop : shapes.order().loops().getLoopsInPreorder()) {
      if (loop->getNumBlocks() != 1 || loop->getHeader()->size() > largestBody ||
          shapes.isDivergent(loop))
        continue;
      const unsigned count = unrollCount(*loop, shapes, state.target);
      if (count < 2)
        continue;
      if (state.form.speculative && precedesAllEffects(*loop->getLoopPreheader()))
        ruleOutWraps(*loop);
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
      marked = true;
    }
  }
  if (!marked)
    return;
  state.optimizer.run(*state.function,
                      "loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound>,simplifycfg");
  structureControlFlow(state);
}

} // namespace lanewise::compiler
