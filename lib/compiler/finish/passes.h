// The passes that clean up a kernel's code for the back end. Each one's source says what it assumes
// and what it leaves true.
#pragma once

#include "compiler/ir/kernel_state.h"

#include <llvm/IR/InstrTypes.h>

namespace lanewise::compiler {

/// Whether `division` is by a constant for which it can't trap.
bool hasHarmlessConstantDivisor(const llvm::BinaryOperator& division);

void combineAtomics(KernelState& state);
void lowerRootEstimates(KernelState& state);
void lowerVectorDivision(KernelState& state);
void hideDivisions(KernelState& state);
void guardDivisions(KernelState& state);
void simplifyLocalAccesses(KernelState& state);
void shortenLiveRanges(KernelState& state);
void widenMasks(KernelState& state);
void cancelReversals(KernelState& state);
void shuffleTruncations(KernelState& state);
void hoistLaneSpills(KernelState& state);

} // namespace lanewise::compiler
