// Puts control flow in the form that the vectoriser's analyses need.
//
// Leaves it reducible, with two-way branches only, one return and no `unreachable`. Each loop has a
// preheader, one latch and exit blocks of its own, and its values leave it only through their phis.
#include "compiler/ir/structure_control_flow.h"

#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/rerouting.h"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

void unifyExits(Function& function) {
  SmallVector<Instruction*> exits;
  for (BasicBlock& block : function)
    if (succ_empty(&block))
      exits.push_back(block.getTerminator());
  if (exits.size() == 1 && isa<ReturnInst>(exits.front()))
    return;
  Type* type = function.getReturnType();
  BasicBlock* exit = BasicBlock::Create(function.getContext(), "exit", &function);
  IRBuilder<> builder(exit);
  PHINode* result = type->isVoidTy() ? nullptr : builder.CreatePHI(type, exits.size());
  ReturnInst::Create(function.getContext(), result, exit);
  for (Instruction* terminator : exits) {
    if (result)
      result->addIncoming(isa<ReturnInst>(terminator) ? terminator->getOperand(0)
                                                      : Constant::getNullValue(type),
                          terminator->getParent());
    BranchInst::Create(exit, terminator->getParent());
    terminator->eraseFromParent();
  }
}

/// The outermost cycles that have several entries.
SmallVector<const Cycle*> findTangles(const CycleInfo& cycles) {
  SmallVector<const Cycle*> tangles;
  SmallVector<const Cycle*> pending(cycles.toplevel_cycles());
  while (!pending.empty()) {
    const Cycle* cycle = pending.pop_back_val();
    if (cycle->isReducible())
      append_range(pending, cycle->children());
    else
      tangles.push_back(cycle);
  }
  return tangles;
}

/// Makes a new block the only way into `cycle`, and the only way back to its old header.
void giveOneEntry(const Cycle& cycle, ValuesInVariables& values) {
  BasicBlock* first = cycle.getHeader();
  BasicBlock* header = BasicBlock::Create(first->getContext(), "tangle", first->getParent(), first);
  Detour detour(values, first->getContext());
  for (BasicBlock* entry : cycle.getEntries())
    for (BasicBlock* from : SetVector<BasicBlock*>(from_range, predecessors(entry)))
      if (entry == first || !cycle.contains(from))
        detour.divert({from, entry}, header);
  detour.dispatch(header, cycle.getEntries());
}

/// LLVM's fix-irreducible loses values where a block has edges to two entries.
void makeReducible(KernelState& state) {
  std::optional<ValuesInVariables> values;
  for (CycleInfo cycles;; cycles.clear()) {
    cycles.compute(*state.function);
    const SmallVector<const Cycle*> tangles = findTangles(cycles);
    if (tangles.empty())
      return;
    if (!values)
      values.emplace(*state.function);
    // Work-items that enter at different places reach a barrier in different iterations of the new
    // loop, so neither lanes nor copies of its iterations would meet there.
    for (CallInst* barrier : callsTo(*state.function, Primitive::Barrier)) {
      if (none_of(tangles, [&](const Cycle* each) { return each->contains(barrier->getParent()); }))
        continue;
      barrier->setCannotDuplicate();
      state.addObstacle("a loop with several entries holds a barrier");
    }
    for (const Cycle* tangle : tangles)
      giveOneEntry(*tangle, *values);
  }
}

} // namespace

void structureControlFlow(KernelState& state) {
  Function& function = *state.function;
  state.optimizer.run(function, "lower-switch");
  for (BasicBlock& block : function)
    ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(function);
  unifyExits(function);
  EliminateUnreachableBlocks(function);
  makeReducible(state);
  state.optimizer.run(function, "loop-simplify,lcssa");
}

bool isStructured(Function& function) {
  auto branches = [](const BasicBlock& block) { return isa<BranchInst>(block.getTerminator()); };
  CycleInfo cycles;
  cycles.compute(function);
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  return count_if(function, std::not_fn(branches)) <= 1 && findTangles(cycles).empty() &&
         all_of(loops.getLoopsInPreorder(), [&](const Loop* loop) {
           return loop->isLoopSimplifyForm() && loop->isLCSSAForm(dominators);
         });
}

} // namespace lanewise::compiler
