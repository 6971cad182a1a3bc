#include "compiler/analysis/frequency.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// How often two values that a branch compares are equal.
constexpr double equalShare = 0.05;

double chanceWithin(const Value* condition, unsigned& budget) {
  using namespace PatternMatch;
  if (budget == 0)
    return 0.5;
  --budget;
  const Value* a = nullptr;
  const Value* b = nullptr;
  const bool isEither = match(condition, m_LogicalOr(m_Value(a), m_Value(b)));
  if (isEither || match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))) {
    const double first = chanceWithin(a, budget);
    const double second = chanceWithin(b, budget);
    return isEither ? std::max(first, second) : std::min(first, second);
  }
  const auto* test = dyn_cast<ICmpInst>(condition);
  // A comparison with a constant often tests a flag or a kind, and one of ids picks a work-item.
  if (!test || !test->isEquality() || any_of(test->operand_values(), [](const Value* side) {
        return isa<Constant>(side) || isQuery(calledPrimitive(side));
      }))
    return 0.5;
  return test->getPredicate() == CmpInst::ICMP_EQ ? equalShare : 1 - equalShare;
}

} // namespace

double chanceOf(const Value* condition) {
  unsigned budget = 64;
  return chanceWithin(condition, budget);
}

BlockSet rareBlocks(const Function& function) {
  const DominatorTree dominators(const_cast<Function&>(function));
  const LoopInfo loops(dominators);
  BlockSet usual{&function.getEntryBlock()};
  BlockSet rare;
  for (const BasicBlock* block : ReversePostOrderTraversal<const Function*>(&function)) {
    if (!usual.contains(block)) {
      rare.insert(block);
      continue;
    }
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    const Loop* loop = loops.getLoopFor(block);
    const double chance = branch && branch->isConditional() && !(loop && loop->isLoopExiting(block))
                              ? chanceOf(branch->getCondition())
                              : 0.5;
    for (const auto [index, next] : enumerate(successors(block)))
      if ((index == 0 ? chance : 1 - chance) > 2 * equalShare)
        usual.insert(next);
  }
  return rare;
}

} // namespace lanewise::compiler
