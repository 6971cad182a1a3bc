#include "compiler/analysis/waits.h"

#include "compiler/ir/call_graph.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::compiler {
namespace {

auto instructionsIn(const Loop& loop) {
  SmallVector<const Instruction*> found;
  for (const BasicBlock* block : loop.blocks())
    append_range(found, make_pointer_range(*block));
  return found;
}

bool observesDirectly(const Instruction& instruction) {
  if (isa<FenceInst>(instruction))
    return true;
  if (!instruction.isAtomic() && !instruction.isVolatile())
    return false;
  if (isa<CallInst>(instruction))
    return instruction.mayReadFromMemory();
  return !instruction.use_empty() &&
         !isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(0)));
}

const Value* withoutCasts(const Value* value) {
  while (const auto* cast = dyn_cast<BitCastInst>(value))
    value = cast->getOperand(0);
  return value;
}

bool isOldValueOf(const Value* value, const AtomicCmpXchgInst& swap) {
  return match(withoutCasts(value), m_ExtractValue<0>(m_Specific(&swap)));
}

/// Whether `value` is what the word held at some time in this iteration or the one before.
bool isFresh(const Value* value, const AtomicCmpXchgInst& swap, const Loop& loop) {
  value = withoutCasts(value);
  if (const auto* phi = dyn_cast<PHINode>(value); phi && phi->getParent() == loop.getHeader())
    value = withoutCasts(phi->getIncomingValueForBlock(loop.getLoopLatch()));
  const auto* load = dyn_cast<LoadInst>(value);
  return isOldValueOf(value, swap) ||
         (load && loop.contains(load) && load->getPointerOperand() == swap.getPointerOperand());
}

bool leavesOnSuccess(const BasicBlock& block, const AtomicCmpXchgInst& swap, const Loop& loop) {
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  if (!branch || branch->isUnconditional())
    return false;
  const Value* condition = branch->getCondition();
  if (match(condition, m_ExtractValue<1>(m_Specific(&swap))))
    return !loop.contains(branch->getSuccessor(0));
  const auto* test = dyn_cast<CmpInst>(condition);
  if (!test || !test->isEquality())
    return false;
  const bool whenEqual =
      is_contained({CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, CmpInst::FCMP_UEQ}, test->getPredicate());
  return !loop.contains(branch->getSuccessor(!whenEqual)) && any_of(seq(2), [&](int side) {
    return isOldValueOf(test->getOperand(side), swap) &&
           withoutCasts(test->getOperand(1 - side)) == withoutCasts(swap.getCompareOperand());
  });
}

/// Whether `block` ends the loop when a counter, which moves in every iteration, reaches a bound.
bool endsCount(const BasicBlock& block, const Loop& loop) {
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  const auto* test =
      branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  return test && test->isRelational() && any_of(loop.getHeader()->phis(), [&](const PHINode& phi) {
           const Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
           const Value* step = nullptr;
           const auto counter = m_ZExtOrSExtOrSelf(m_CombineOr(m_Specific(&phi), m_Specific(next)));
           return match(next, m_c_Add(m_Specific(&phi), m_Value(step))) &&
                  loop.isLoopInvariant(step) && match(test, m_c_ICmp(counter, m_Value()));
         });
}

/// The instructions of `loop` whose results decide when it ends, through data or through branches.
SetVector<const Instruction*> decidingInstructions(const Loop& loop,
                                                   const DominatorTree& dominators) {
  SetVector<const Instruction*> deciding;
  bool branchesDecide = false;
  auto addBranches = [&] {
    if (!std::exchange(branchesDecide, true))
      for (const BasicBlock* block : loop.blocks())
        deciding.insert(block->getTerminator());
  };
  for (const BasicBlock* block : loop.blocks()) {
    if (!loop.isLoopExiting(block))
      continue;
    deciding.insert(block->getTerminator());
    if (!dominators.dominates(block, loop.getLoopLatch()))
      addBranches();
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < deciding.size(); ++next) {
    const Instruction* instruction = deciding[next];
    if (isa<PHINode>(instruction) && instruction->getParent() != loop.getHeader())
      addBranches();
    for (const Value* operand : instruction->operands())
      if (!loop.isLoopInvariant(operand))
        deciding.insert(cast<Instruction>(operand));
  }
  return deciding;
}

} // namespace

bool observesOthers(const Instruction& instruction) {
  const Function* callee = definedCallee(instruction);
  if (!callee)
    return observesDirectly(instruction);
  return !callee->doesNotAccessMemory() && any_of(calleesFirst(*callee), [](const Function* each) {
    return any_of(instructions(*each), observesDirectly);
  });
}

bool onlyRetries(const Loop& loop, const DominatorTree& dominators) {
  return loop.isInnermost() && any_of(instructionsIn(loop), [&](const Instruction* instruction) {
           const auto* swap = dyn_cast<AtomicCmpXchgInst>(instruction);
           return swap && isFresh(swap->getCompareOperand(), *swap, loop) &&
                  any_of(loop.blocks(), [&](const BasicBlock* block) {
                    return dominators.dominates(block, loop.getLoopLatch()) &&
                           leavesOnSuccess(*block, *swap, loop);
                  });
         });
}

bool mayWait(const Loop& loop, const DominatorTree& dominators) {
  SmallPtrSet<const Instruction*, 8> observations;
  for (const Instruction* instruction : instructionsIn(loop))
    if (observesOthers(*instruction))
      observations.insert(instruction);
  if (observations.empty())
    return false;
  // What a retry loop sees matters only if it hands a result on.
  for (const Loop* inner : loop.getLoopsInPreorder()) {
    if (!onlyRetries(*inner, dominators))
      continue;
    if (inner == &loop)
      return false;
    const auto body = instructionsIn(*inner);
    SmallVector<BasicBlock*> exits;
    inner->getExitBlocks(exits);
    if (exits.size() == 1 && exits.front()->phis().empty() && none_of(body, IsaPred<StoreInst>))
      for (const Instruction* instruction : body)
        observations.erase(instruction);
  }

  // An observation may also reach the exit by way of memory, unless the loop ends whatever that
  // holds.
  const bool counts = any_of(loop.blocks(), [&](const BasicBlock* block) {
    return loop.isLoopExiting(block) && dominators.dominates(block, loop.getLoopLatch()) &&
           endsCount(*block, loop);
  });
  return !observations.empty() &&
         any_of(decidingInstructions(loop, dominators), [&](const Instruction* instruction) {
           return observations.contains(instruction) ||
                  (!counts && instruction->mayReadFromMemory() &&
                   calledPrimitive(instruction) == Primitive::None);
         });
}

} // namespace lanewise::compiler
