// Replaces the instructions and intrinsics that LLVM's back end would turn into library calls.
#pragma once

#include "compiler/builtins/emit.h"

namespace lanewise::compiler {

class Target;

namespace builtins {

/// Emits code with the value of `instruction`, or returns null if the CPU can run it as it is.
llvm::Value* emitUnsupportedInstruction(Builder& builder, llvm::Instruction& instruction,
                                        const Target& target);

} // namespace builtins
} // namespace lanewise::compiler
