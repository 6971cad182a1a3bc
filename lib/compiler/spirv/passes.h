// The steps that bring any valid module into the part of SPIR-V that the translator reads rightly.
// Each takes a module that the gate and the steps before it have passed, and gives the bytes of
// another. Its source says what it does.
#pragma once

#include "abi/program.h"
#include "abi/spirv_module.h"

#include <llvm/Support/Error.h>

namespace llvm {
class Module;
}

namespace lanewise::compiler::spirv {

/// Starts the name of a function that stands for an instruction, or of a built-in variable. The
/// number of the instruction or of the built-in follows.
inline constexpr llvm::StringLiteral ownPrefix = "lanewise.spirv.";

llvm::Expected<std::string> stripHints(const abi::SpirvModule& module);
llvm::Expected<std::string> makeNamesUnique(const abi::SpirvModule& module);
llvm::Expected<std::string> foldConstants(const abi::SpirvModule& module,
                                          std::span<const abi::SpecConstant> specialization);
llvm::Expected<std::string> withholdInstructions(const abi::SpirvModule& module);

// These then take the translator's output, before it is verified.

/// Gives a function that `original` lists as several entry points a kernel for each name.
void copyEntryPoints(const abi::SpirvModule& original, llvm::Module& module);
llvm::Error lowerWithheldInstructions(llvm::Module& module);
llvm::Error lowerBuiltinVariables(llvm::Module& module);
void widenBooleanVectors(llvm::Module& module);
/// Mends the known faults of the translator, and of the tools that write SPIR-V.
void repairTranslation(llvm::Module& module);

} // namespace lanewise::compiler::spirv
