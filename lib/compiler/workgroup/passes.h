// The passes that give a chunk its ids and its memory, and cut its code into regions. Each one's
// source says what it assumes and what it leaves true.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

void bindIds(KernelState& state);
void placePrivateMemory(KernelState& state);
void splitAtBarriers(KernelState& state);
void interleaveRows(KernelState& state);
void transposeRows(KernelState& state);

} // namespace lanewise::compiler
