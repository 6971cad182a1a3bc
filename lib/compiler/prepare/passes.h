// The passes that prepare one kernel, still for one work-item. Each one's source says what it
// assumes and what it leaves true.
#pragma once

#include "compiler/ir/kernel_state.h"

#include <llvm/IR/InstrTypes.h>

namespace lanewise::compiler {

/// Whether `instruction` moves elements between scalars and vectors, or between vectors. A splat
/// and a swizzle don't count.
bool picksElements(const llvm::Instruction& instruction);

/// LLVM takes a hint to vectorise a loop as leave to reorder its sums, which only some forms would.
void dropVectorHints(llvm::Function& function);

void joinElementCalls(KernelState& state);
void inlineCalls(KernelState& state);
void copyByValueArguments(KernelState& state);
void checkBounds(KernelState& state);
void defineBehavior(KernelState& state);
void fixRounding(KernelState& state);
void guideUnrolling(KernelState& state);
void splitMemoryOperations(KernelState& state);
void splitCopies(KernelState& state);
void scalarizeVectors(KernelState& state);
void createChunk(KernelState& state);
void yieldInWaits(KernelState& state);
void settleSums(KernelState& state);
void joinGroups(KernelState& state);
void outlineRetryLoops(KernelState& state);
void outlineSerialLoops(KernelState& state);
void separateBuffers(KernelState& state);
void findTallies(KernelState& state);

} // namespace lanewise::compiler
