#include "compiler/plan/measures.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

unsigned latencyOf(const Instruction& instruction, const Costs::Latency& cycles) {
  if (instruction.isIntDivRem())
    return isa<Constant>(instruction.getOperand(1)) ? cycles.divisionByConstant : cycles.division;
  if (instruction.getOpcode() == Instruction::FDiv)
    return cycles.realDivision;
  if (instruction.getType()->isFPOrFPVectorTy())
    return cycles.realArithmetic;
  return instruction.getOpcode() == Instruction::Mul ? cycles.multiply : 1;
}

using Times = DenseMap<const Value*, unsigned>;

/// Adds when each instruction that depends on one of `ready` has its result.
void followChains(ArrayRef<const BasicBlock*> blocks, const Costs::Latency& cycles, Times& ready) {
  for (const BasicBlock* block : blocks) {
    for (const Instruction& instruction : make_range(
             block == blocks.front() ? block->getFirstNonPHIIt() : block->begin(), block->end())) {
      const unsigned latency = latencyOf(instruction, cycles);
      for (const Value* operand : instruction.operands())
        if (ready.contains(operand))
          ready[&instruction] =
              std::max(ready.lookup(&instruction), ready.lookup(operand) + latency);
    }
  }
}

} // namespace

bool isVector(const ShapeAnalysis& shapes, const Value* value) {
  return shapes.shapeOf(value).kind == Shape::Varying && value->getType()->isSized();
}

uint64_t strideOf(const ShapeAnalysis& shapes, const Instruction& access) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  if (!pointer || isVector(shapes, pointer))
    return 0;
  return AbsoluteValue(
      shapes.shapeOf(pointer).stride.value_or(std::numeric_limits<int64_t>::max()));
}

bool branchesOnData(const ShapeAnalysis& shapes, const BasicBlock& block) {
  return shapes.splitsLanes(&block) && isVector(shapes, block.getTerminator()->getOperand(0));
}

unsigned recurrenceCycles(ArrayRef<const BasicBlock*> loop, const Costs::Latency& cycles,
                          function_ref<bool(const PHINode&)> counts) {
  Times ready;
  for (const PHINode& phi : loop.front()->phis())
    if (counts(phi))
      ready[&phi] = 0;
  followChains(loop, cycles, ready);
  unsigned longest = 0;
  for (const PHINode& phi : loop.front()->phis())
    for (const Value* next : phi.incoming_values())
      longest = std::max(longest, ready.lookup(next));
  return longest;
}

unsigned longestChain(ArrayRef<const BasicBlock*> blocks, const Costs::Latency& cycles) {
  Times ready;
  for (const BasicBlock* block : blocks)
    for (const Instruction& instruction : *block)
      ready[&instruction] = 0;
  followChains(blocks, cycles, ready);
  return ready.empty() ? 0 : *max_element(make_second_range(ready));
}

} // namespace lanewise::compiler
