// Chooses the guesses that a chunk relies on outright.
//
// Guards such as `i < n`, clamps and index conversions come out the same in all lanes of nearly
// every chunk. Until a chunk has had an effect it can test that once and give up if it fails, so
// the code that follows needs no mask and no second path. Assumes structured control flow and a
// speculative form. Leaves Mark::Speculated on the instructions whose guards are tested that way.
#include "compiler/analysis/effects.h"
#include "compiler/analysis/shape_analysis.h"
#include "compiler/analysis/value_range.h"
#include "compiler/ir/marks.h"
#include "compiler/vectorize/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The instructions that addresses and branches depend on. Lanes always disagree about a loop's
/// exit in the end, if they can, so those branches don't count.
SetVector<Instruction*> steeringInstructions(const BlockOrder& order) {
  SetVector<Instruction*> found;
  auto add = [&](Value* value) {
    auto* instruction = dyn_cast_or_null<Instruction>(value);
    if (instruction && !instruction->mayReadFromMemory())
      found.insert(instruction);
  };
  for (BasicBlock* block : order.blocks()) {
    for (Instruction& instruction : *block)
      add(getLoadStorePointerOperand(&instruction));
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    const Loop* loop = order.loops().getLoopFor(block);
    if (branch && branch->isConditional() && !(loop && loop->isLoopExiting(block)))
      add(branch->getCondition());
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < found.size(); ++next)
    for (Value* operand : found[next]->operands())
      add(operand);
  return found;
}

/// Whether `instruction` works on an id that spans so few chunks that a bound on it is likely to
/// cut through one of them, as in `if (get_local_id(0) == 0)`.
bool concernsFewChunks(const Instruction& instruction, const ShapeAnalysis& shapes,
                       unsigned width) {
  constexpr uint64_t fewChunks = 8;
  return any_of(instruction.operands(), [&](const Value* operand) {
    const int64_t stride = shapes.shapeOf(operand).stride.value_or(0);
    return stride != 0 && !rangeOf(operand).isSizeLargerThan(SaturatingMultiply<uint64_t>(
                              AbsoluteValue(stride), fewChunks * width));
  });
}

bool isLikelyToHold(const Instruction& instruction, const ShapeAnalysis& shapes, unsigned width) {
  const Guard guard = shapes.guardOf(instruction);
  if (guard == Guard::NoSignedWrap || guard == Guard::NoUnsignedWrap)
    return true;
  if (concernsFewChunks(instruction, shapes, width))
    return false;
  // A guard in a loop is tested against many values, and must hold for each of them.
  const Loop* loop = shapes.order().loops().getLoopFor(instruction.getParent());
  if (!loop)
    return true;
  if (instruction.getOpcode() == Instruction::And)
    return PatternMatch::match(instruction.getOperand(1), PatternMatch::m_SpecificInt(0xffffffff));
  const bool testsBounds =
      isa<ICmpInst, MinMaxIntrinsic>(instruction) && guard != Guard::NeverEqual;
  loop = loop->getOutermostLoop();
  return testsBounds && all_of(instruction.operands(), [&](const Value* operand) {
           return loop->isLoopInvariant(operand) || !shapes.shapeOf(operand).isUniform();
         });
}

} // namespace

void speculate(KernelState& state) {
  if (!state.form.speculative)
    return;
  Function& function = *state.function;
  SetVector<Instruction*> chosen = steeringInstructions(BlockOrder(function));
  for (Instruction& instruction : instructions(function))
    setMark(instruction, Mark::Speculated, chosen.contains(&instruction));

  // Each guess that is withdrawn can make a branch divergent, and so rule out others.
  for (bool changed = true; changed;) {
    changed = false;
    const ShapeAnalysis shapes(function, state.form.width);
    const DenseSet<const Instruction*> late = instructionsAfterEffects(shapes);
    chosen.remove_if([&](Instruction* instruction) {
      const bool guarded =
          !isa<PHINode>(instruction) && shapes.guardOf(*instruction) != Guard::None;
      if (guarded && shapes.shapeOf(instruction).isExact() && !late.contains(instruction) &&
          isLikelyToHold(*instruction, shapes, state.form.width))
        return false;
      changed |= guarded;
      setMark(*instruction, Mark::Speculated, /*present=*/false);
      return true;
    });
  }
}

} // namespace lanewise::compiler
