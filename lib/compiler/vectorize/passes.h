// The passes that put a chunk's work-items on lanes. Each one's source says what it assumes and
// what it leaves true.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

void queueStragglers(KernelState& state);
void layOutPrivateArrays(KernelState& state);
void separateInductions(KernelState& state);
void unrollStridedLoops(KernelState& state);
void mergeAccesses(KernelState& state);
void widenIndices(KernelState& state);
void speculate(KernelState& state);
void versionAllOn(KernelState& state);
void prefetchGridStrides(KernelState& state);
void parkLanes(KernelState& state);
void linearize(KernelState& state);
void widen(KernelState& state);
void optimizeSerialLoops(KernelState& state);
} // namespace lanewise::compiler
