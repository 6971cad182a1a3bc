#include "compiler/analysis/frequency.h"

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
  // A comparison with a constant often tests a flag or a kind.
  if (!test || !test->isEquality() || isa<Constant>(test->getOperand(1)))
    return 0.5;
  return test->getPredicate() == CmpInst::ICMP_EQ ? equalShare : 1 - equalShare;
}

} // namespace

double chanceOf(const Value* condition) {
  unsigned budget = 64;
  return chanceWithin(condition, budget);
}

bool isRare(const BasicBlock& block) {
  const BasicBlock* from = block.getSinglePredecessor();
  const auto* branch = from ? dyn_cast<BranchInst>(from->getTerminator()) : nullptr;
  if (!branch || branch->isUnconditional())
    return false;
  const double chance = chanceOf(branch->getCondition());
  return (branch->getSuccessor(0) == &block ? chance : 1 - chance) < 2 * equalShare;
}

} // namespace lanewise::compiler
