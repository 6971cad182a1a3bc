// The OpenCL C front end.
#pragma once

#include "abi/features.h"
#include "compiler/frontend/build_options.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace lanewise::compiler {

/// Compiles the job's source to unoptimised spir64 IR. Adds the diagnostics and the files that it
/// read to `reply`. Null if there were errors.
std::unique_ptr<llvm::Module> compileOpenClC(const protocol::BuildJob& job,
                                             const BuildOptions& options,
                                             const abi::FeatureSet& features,
                                             llvm::LLVMContext& context, protocol::Reply& reply);

} // namespace lanewise::compiler
