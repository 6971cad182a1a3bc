// Splits a kernel's own vectors, such as float4, into scalars where that makes faster vector code.
//
// The vectoriser keeps a vector's elements side by side, which suits code that treats them alike.
// Code that picks elements out is better off with one register for each element, at the price of a
// transposition at each load and store. Those accesses stay whole either way.
//
// Vectors of three are always split. Their vector form has a size that is no power of two, and on
// some arithmetic of that size LLVM's back end for AVX-512 never finishes.
#include "compiler/analysis/frequency.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/prepare/passes.h"
#include "compiler/target/target.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

bool isSplatPart(const Instruction& instruction) {
  auto isSplat = [](const User* user) {
    const auto* shuffle = dyn_cast<ShuffleVectorInst>(user);
    return shuffle && all_equal(shuffle->getShuffleMask());
  };
  return isa<InsertElementInst>(instruction)
             ? all_of(instruction.users(), isSplat)
             : isSplat(&instruction) && isa<InsertElementInst>(instruction.getOperand(0));
}

/// A swizzle that keeps the type costs no more than any other operation on the whole vector.
bool isSwizzle(const Instruction& instruction) {
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
  return shuffle && shuffle->isSingleSource();
}

bool computesOnThree(const Instruction& instruction) {
  const auto* type = dyn_cast<FixedVectorType>(instruction.getType());
  return type && !isPowerOf2_32(type->getNumElements()) &&
         !isa<LoadInst, ShuffleVectorInst, InsertElementInst>(instruction);
}

} // namespace

bool picksElements(const Instruction& instruction) {
  return isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction) &&
         !isSplatPart(instruction) && !isSwizzle(instruction);
}

void scalarizeVectors(KernelState& state) {
  if (hasMark(*state.function, FunctionMark::Shared) ||
      hasMark(*state.function, FunctionMark::Serial))
    return;
  const DominatorTree dominators(*state.function);
  const LoopInfo loops(dominators);
  const BlockSet rare = rareBlocks(*state.function);
  double moves = 0;
  double swizzles = 0;
  double wholeOperations = 0;
  double fullOperations = 0;
  for (const Instruction& instruction : instructions(*state.function)) {
    const double frequency = rare.contains(instruction.getParent())
                                 ? 0
                                 : estimatedFrequency(loops, *instruction.getParent());
    Type* type = instruction.getType();
    if (const auto* store = dyn_cast<StoreInst>(&instruction))
      type = store->getValueOperand()->getType();
    // A loop pays for a transposition again in each iteration.
    if (picksElements(instruction))
      moves += frequency * (loops.getLoopFor(instruction.getParent()) ? 1.5 : 1);
    else if (isSwizzle(instruction) && !isSplatPart(instruction))
      swizzles += frequency;
    else if (type->isVectorTy())
      (type->getPrimitiveSizeInBits() >= state.target.vectorBits() &&
               !instruction.mayReadOrWriteMemory()
           ? fullOperations
           : wholeOperations) += frequency;
  }
  // Vectors that fill a register gain nothing from being split.
  wholeOperations += 4 * fullOperations;
  // Swizzles are no reason by themselves, but they come free once something else is.
  if ((moves + std::min(swizzles, 4 * moves)) * 4 > wholeOperations ||
      any_of(instructions(*state.function), computesOnThree))
    state.optimizer.run(*state.function, "scalarizer,early-cse");
}

} // namespace lanewise::compiler
