// Tells LLVM's unroller which loops matter to vector code.
//
// Assumes rotated loops. Leaves llvm.loop.unroll.full on short loops that index a private array, so
// that the array can become registers, and llvm.loop.unroll.disable on other loops with a barrier,
// where each iteration would become a region of its own, and on insertions into a buffer.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/prepare/passes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr uint64_t unrolledSizeBudget = 1500;
/// A larger array would only move from one kind of memory to another.
constexpr uint64_t largestArrayBytes = 512;

/// Whether `value` changes with the loop's counter, directly or through a table of constants.
bool followsCounter(Value* value, const Loop& loop, ScalarEvolution& evolution) {
  return SCEVExprContains(evolution.getSCEV(value), [&](const SCEV* part) {
    if (const auto* recurrence = dyn_cast<SCEVAddRecExpr>(part))
      return recurrence->getLoop() == &loop;
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    Value* entry = unknown ? getLoadStorePointerOperand(unknown->getValue()) : nullptr;
    const auto* table = entry ? dyn_cast<GlobalVariable>(getUnderlyingObject(entry)) : nullptr;
    return table && table->isConstant() &&
           evolution.hasComputableLoopEvolution(evolution.getSCEV(entry), &loop);
  });
}

bool indexesSmallArray(Instruction& instruction, const Loop& loop, ScalarEvolution& evolution) {
  Value* pointer = getLoadStorePointerOperand(&instruction);
  const auto* array = pointer ? dyn_cast<AllocaInst>(getUnderlyingObject(pointer)) : nullptr;
  return array && array->isStaticAlloca() &&
         *array->getAllocationSize(instruction.getDataLayout()) <= largestArrayBytes &&
         followsCounter(pointer, loop, evolution);
}

/// Whether `loop` stores to a buffer until it has found its place. Unrolled, it would have constant
/// addresses, and the optimiser would carry all that memory in variables through the loops around.
bool inserts(const Loop& loop) {
  return loop.isInnermost() && !loop.isOutermost() && !loop.getExitingBlock() &&
         any_of(loop.blocks(), [](const BasicBlock* block) {
           return any_of(*block, [](const Instruction& store) {
             return isa<StoreInst>(store) && getLoadStoreAddressSpace(&store) == GlobalSpace;
           });
         });
}

/// The most iterations of `loop`, if unrolling the loops around it would settle their number.
uint64_t tripsOf(const Loop& loop, ScalarEvolution& evolution) {
  if (const uint64_t exact = evolution.getSmallConstantTripCount(&loop))
    return exact;
  const SCEV* count = evolution.getBackedgeTakenCount(&loop);
  return isa<SCEVCouldNotCompute>(count) || SCEVExprContains(count, IsaPred<SCEVUnknown>)
             ? 0
             : evolution.getSmallConstantMaxTripCount(&loop);
}

} // namespace

void guideUnrolling(KernelState& state) {
  Function& function = *state.function;
  if (!hasLoop(function))
    return;
  const Optimizer::Analyses analyses = state.optimizer.analyze(function);
  // How many copies of each block the loops marked so far will make.
  DenseMap<const BasicBlock*, uint64_t> copies;
  const SmallVector<Loop*, 4> loops = analyses.loops.getLoopsInPreorder();
  for (Loop* loop : reverse(loops)) {
    const uint64_t trips = tripsOf(*loop, analyses.evolution);
    uint64_t size = 0;
    // As in a bubble sort, an inner loop may only unroll once this one has.
    bool gains = any_of(*loop, [&](const Loop* inner) {
      return getBooleanLoopAttribute(inner, "llvm.loop.unroll.full") &&
             analyses.evolution.getSmallConstantTripCount(inner) == 0;
    });
    bool hasBarrier = false;
    for (BasicBlock* block : loop->blocks()) {
      size += block->size() * copies.try_emplace(block, 1).first->second;
      for (Instruction& instruction : *block) {
        gains = gains || indexesSmallArray(instruction, *loop, analyses.evolution);
        hasBarrier |= calledPrimitive(&instruction) == Primitive::Barrier;
      }
    }
    if (!gains || trips == 0 || trips * size > unrolledSizeBudget) {
      if (hasBarrier || inserts(*loop))
        addStringMetadataToLoop(loop, "llvm.loop.unroll.disable", 1);
      continue;
    }
    addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
    for (const BasicBlock* block : loop->blocks())
      copies[block] *= trips;
  }
  state.optimizer.forget();
}

} // namespace lanewise::compiler
