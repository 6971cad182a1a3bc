// The passes that turn a kernel into the code of a chunk, and that code into regions. Each one's
// source says what it assumes and what it leaves true.
#pragma once

#include "compiler/kernel_pass.h"

namespace lanewise::compiler {

void createChunk(KernelState& state);
void bindIds(KernelState& state);
void placePrivateMemory(KernelState& state);
void splitAtBarriers(KernelState& state);
void interleaveRows(KernelState& state);
void transposeRows(KernelState& state);

} // namespace lanewise::compiler
