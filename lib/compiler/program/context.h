// What the passes over a whole program work on.
#pragma once

#include "abi/features.h"
#include "protocol/messages.h"

#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace lanewise::compiler {

class Target;

/// What the passes work with, besides the module.
struct ProgramContext {
  const Target& target;
  const abi::FeatureSet& features;
  /// `optimize` is given. The passes fill in the rest, all but the bitcode.
  protocol::Executable executable;
};

} // namespace lanewise::compiler
