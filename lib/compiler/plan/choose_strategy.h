// Decides whether work-items go on lanes, and names the forms that might do better.
#pragma once

#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

struct Strategy {
  /// Why work-items run one at a time, or null if they go on lanes.
  const char* scalarReason = nullptr;
  unsigned laneDimension = 0;
  /// Some loops, which now have Mark::Serial, run for one work-item after another.
  bool hasSerialLoops = false;
  /// The other strategies that have a chance.
  std::vector<abi::Rival> rivals;
};

/// Assumes a chunk whose ids are not bound yet, with structured control flow.
Strategy chooseStrategy(const KernelState& state);

/// What asks for `form` again.
abi::ForcedForm requestFor(const Strategy& strategy, const Form& form);

/// The strategy's rivals and the forms next to `form`.
std::vector<abi::Rival> rivalsOf(const KernelState& state, const Strategy& strategy,
                                 const Form& form);

} // namespace lanewise::compiler
