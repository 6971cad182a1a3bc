// Moves loops into functions, which the vectoriser then runs for one lane after another.
//
// One pass takes each compare-and-swap retry loop, such as a hand-written atomic float add: in
// step, the lanes would make each other retry. The other takes the loops that cost less without
// lanes. Both assume a chunk with structured control flow, and keep it. A loop that may wait for
// another work-item, as a lock does, stays.
#include "compiler/analysis/waits.h"
#include "compiler/ir/marks.h"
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

using Body = SmallVector<BasicBlock*>;

void outline(KernelState& state, ArrayRef<Body> bodies) {
  Function& function = *state.function;
  for (const Body& body : bodies) {
    if (!isSelfContained(body))
      continue;
    SetVector<Value*> inputs;
    SetVector<Value*> results;
    Function* outlined = CodeExtractor(body).extractCodeRegion(CodeExtractorAnalysisCache(function),
                                                               inputs, results);
    if (!outlined)
      continue;
    outlined->addFnAttr(Attribute::NoInline);
    setMark(*outlined, FunctionMark::Serial);
    // Otherwise each iteration would store its results.
    for (Argument& result : drop_begin(outlined->args(), inputs.size()))
      result.addAttr(Attribute::NoAlias);
  }
  if (bodies.empty())
    return;
  // The results come back through variables, and the vectoriser wants none with lifetime markers.
  for (LifetimeIntrinsic* marker : instructionsOf<LifetimeIntrinsic>(function))
    marker->eraseFromParent();
  structureControlFlow(state);
}

} // namespace

void outlineRetryLoops(KernelState& state) {
  const DominatorTree dominators(*state.function);
  const LoopInfo loops(dominators);
  SmallVector<Body> bodies;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (onlyRetries(*loop, dominators))
      bodies.emplace_back(loop->getBlocks());
  outline(state, bodies);
}

void outlineSerialLoops(KernelState& state) {
  const DominatorTree dominators(*state.function);
  const LoopInfo loops(dominators);
  SmallVector<Body> bodies;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (hasMark(*loop->getHeader()->getTerminator(), Mark::Serial))
      bodies.emplace_back(loop->getBlocks());
  outline(state, bodies);
}

} // namespace lanewise::compiler
