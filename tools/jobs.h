// Does the jobs of protocol/messages.h, for the worker and for the offline commands.
#pragma once

#include "abi/features.h"
#include "protocol/messages.h"

#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace lanewise::compiler {
class Target;
} // namespace lanewise::compiler

namespace lanewise::tools {

/// The device that jobs are done for.
struct Device {
  const compiler::Target& target;
  const abi::FeatureSet& features;
};

std::string toBitcode(const llvm::Module& module);

/// Sets all of `reply` but its answer. The result means something only if that says Success.
protocol::BuiltProgram buildProgram(const protocol::BuildJob& job, const Device& device,
                                    protocol::Reply& reply);

enum class CodeFormat : uint8_t { Object, Assembly, LlvmIr, Explanation };

/// The result's `object` is in the given format.
llvm::Expected<protocol::KernelCode> generateKernel(const protocol::KernelJob& job,
                                                    llvm::StringRef bitcode, const Device& device,
                                                    CodeFormat format);

/// Checks that the translator lists SPV_KHR_bfloat16, and that a kernel which uses it compiles.
llvm::Error probeBfloat16(const compiler::Target& target);

} // namespace lanewise::tools
