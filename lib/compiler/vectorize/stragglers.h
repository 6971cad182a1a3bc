// A straggler is a work-item that is still in a loop when its neighbours have left. A chunk puts
// its stragglers in a queue and ends, and they go on later in vectors that are full again.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

/// The queue, at ChunkParameters::sharedIn, is an i32 that counts the work-items in it, and then a
/// column for each word of their state. It holds less than a vector of them between chunks.
struct StragglerQueue {
  unsigned width;

  uint64_t columnOffset(unsigned word) const { return 4 * width * (2 * word + 1); }
};

/// No ballot covers more lanes.
inline constexpr unsigned widestRefilled = 32;

/// Whether a chunk, whose ids are not bound yet, has a loop whose stragglers are worth a queue.
bool hasStragglers(const KernelState& state, unsigned laneDimension);

} // namespace lanewise::compiler
