// The SPIR-V front end.
#pragma once

#include "abi/features.h"
#include "abi/program.h"

#include <llvm/Support/Error.h>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace lanewise::compiler {

/// Gives valid spir64 IR whose built-in calls are spelled as in OpenCL C 2.0. On some modules the
/// translator ends the process instead, with a message on stderr.
llvm::Expected<std::unique_ptr<llvm::Module>> translateSpirv(const abi::Source& source,
                                                             const abi::FeatureSet& features,
                                                             llvm::LLVMContext& context);

/// Whether the library that is loaded has `name` in its own table of extensions.
bool translatorHasExtension(llvm::StringRef name);

} // namespace lanewise::compiler
