// One run of a launch: which code takes which tiles, and what that teaches the kernel's contest.
#pragma once

#include "CL/exec/pool.h"
#include "CL/jit/program.h"

namespace lanewise::core {

/// A launch, cut into tiles for one variant.
struct TiledLaunch {
  TiledLaunch() = default;
  TiledLaunch(const abi::Launch& sizes, const abi::CodeInfo& code, unsigned threads);

  abi::Launch launch;
  uint64_t tiles = 0;
  uint64_t scratchBytes = 0;
};

/// Runs all tiles with the best code that there is by now. `planned` is for `code.variant`. Throws
/// as exec::Runner::forEach() does.
void runLaunch(exec::Runner& runner, const jit::LaunchCode& code, const TiledLaunch& planned,
               const void* arguments, unsigned threads);

} // namespace lanewise::core
