// The passes that prepare one kernel for the vectoriser, and that finish its code afterwards.
// Each one's source says what it assumes and what it leaves true.
#pragma once

#include "compiler/kernel_pass.h"

#include <llvm/IR/InstrTypes.h>

namespace lanewise::compiler {

/// From this many instructions on, the time to compile a function matters more than its speed.
inline constexpr unsigned hugeFunction = 6000;

/// Marks a masked store whose inactive lanes may read their words and write them back.
inline constexpr llvm::StringLiteral overhangMetadata = "lanewise.overhang";

/// Marks a load that is only there for checkBounds(), to test the address of a store.
inline constexpr llvm::StringLiteral standsForStoreMetadata = "lanewise.stands-for-store";

/// Marks a chunk's load of an argument that points to global or constant memory.
inline constexpr llvm::StringLiteral bufferMetadata = "lanewise.buffer";

bool isBufferArgument(const llvm::Value* value);

/// Marks a function that applies another to each element of its vectors, and names that one. Both
/// stay out of line, and so the other has the attribute too, without a value.
inline constexpr llvm::StringLiteral elementwiseAttribute = "lanewise-elementwise";

/// Whether `instruction` moves elements between scalars and vectors, or between vectors. A splat
/// and a swizzle don't count.
bool picksElements(const llvm::Instruction& instruction);

/// Whether `division` is by a constant for which it can't trap.
bool hasHarmlessConstantDivisor(const llvm::BinaryOperator& division);

void joinElementCalls(KernelState& state);
void inlineCalls(KernelState& state);
void copyByValueArguments(KernelState& state);
void checkBounds(KernelState& state);
void defineBehavior(KernelState& state);
void fixRounding(KernelState& state);
void guideUnrolling(KernelState& state);
void splitMemoryOperations(KernelState& state);
void scalarizeVectors(KernelState& state);
void structureControlFlow(KernelState& state);
void yieldInWaits(KernelState& state);
void outlineRetryLoops(KernelState& state);
void separateBuffers(KernelState& state);
void findTallies(KernelState& state);

void combineAtomics(KernelState& state);
void lowerRootEstimates(KernelState& state);
void lowerVectorDivision(KernelState& state);
void hideDivisions(KernelState& state);
void guardDivisions(KernelState& state);
void simplifyLocalAccesses(KernelState& state);
void shortenLiveRanges(KernelState& state);

} // namespace lanewise::compiler
