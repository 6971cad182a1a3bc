// Moves each compare-and-swap retry loop, such as a hand-written atomic float add, into a function.
//
// The vectoriser then runs the whole loop for one lane after another. In step, the lanes would make
// each other retry. Assumes a chunk with structured control flow, and keeps it. A loop that may
// wait for another work-item, as a lock does, stays.
#include "compiler/analysis/waits.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/prepare/passes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

bool involvesOthers(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& instruction) {
    return calledPrimitive(&instruction) != Primitive::None || callsSharedFunction(&instruction);
  });
}

} // namespace

void outlineRetryLoops(KernelState& state) {
  Function& function = *state.function;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<SmallVector<BasicBlock*>> bodies;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (onlyRetries(*loop, dominators) && none_of(loop->blocks(), involvesOthers))
      bodies.emplace_back(loop->getBlocks());
  for (const SmallVector<BasicBlock*>& body : bodies)
    if (Function* outlined =
            CodeExtractor(body).extractCodeRegion(CodeExtractorAnalysisCache(function)))
      outlined->addFnAttr(Attribute::NoInline);
  if (bodies.empty())
    return;
  // The results come back through variables, and the vectoriser wants none with lifetime markers.
  for (LifetimeIntrinsic* marker : instructionsOf<LifetimeIntrinsic>(function))
    marker->eraseFromParent();
  structureControlFlow(state);
}

} // namespace lanewise::compiler
