// Replaces the instructions and intrinsics that LLVM's back end would turn into library calls.
#pragma once

#include "compiler/builtins/emit.h"

namespace lanewise::compiler::builtins {

/// Emits code with the value of `instruction`, or returns null if the CPU can run it as it is.
llvm::Value* emitUnsupportedInstruction(Builder& builder, llvm::Instruction& instruction);

} // namespace lanewise::compiler::builtins
