// Tells the loops that end by themselves from those that may wait for another work-item.
//
// Both answers are proofs: a loop that is not shown to end counts as waiting, which costs only
// time.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace lanewise::compiler {

/// Whether `instruction`, or a function that it calls, can see what another work-item does while
/// both run: it is a fence, or it uses the result of an atomic or volatile access.
bool observesOthers(const llvm::Instruction& instruction);

/// Whether `loop` repeats only when a compare-and-swap finds that someone else has changed a word
/// since the loop read it, as a hand-written atomic float add does.
bool onlyRetries(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

/// Whether the end of `loop` may depend on another work-item. It has one latch.
bool mayWait(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

} // namespace lanewise::compiler
