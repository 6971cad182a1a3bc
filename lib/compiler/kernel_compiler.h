// Turns one kernel of a built program into a function that runs work-groups.
#pragma once

#include "abi/kernel_code.h"

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace lanewise::compiler {

class Report;
class Target;

// A built program is a module that Target::adopt() has seen, in which
// - calls go to defined functions (without recursion), to LLVM intrinsics, to the primitives of
//   abi/primitives.h or to the driver's runtime symbols;
// - there is no bfloat type and no target extension type;
// - an integer division by zero may remain, and is made harmless here;
// - kernels have no "noinline" or "optnone" obligations: everything is inlined at will, except
//   functions marked both cold and noinline.

struct KernelRequest {
  std::string kernelName;
  /// The name of the abi::KernelEntry to define.
  std::string entryName;
  /// Where each argument is in the argument block. A by-value struct is stored whole, and a pointer
  /// to local memory as a 64-bit offset into scratch memory. Other values are stored as they are.
  std::vector<uint64_t> argumentOffsets;
  abi::KernelTraits traits;
  abi::Specialization specialization;
  /// False for -cl-opt-disable, which runs one work-item at a time.
  bool optimize = true;
  abi::CodeOptions options;
  /// As in protocol::KernelJob.
  std::string obstacle;
};

/// Does the part of the work that all variants share. It depends only on the request's kernel, on
/// `optimize` and on the checks among the options.
llvm::Error prepareKernel(llvm::Module& program, const KernelRequest& request, const Target& target,
                          Report& report);

struct CompiledKernel {
  abi::CodeInfo info;
  /// What asks for this form.
  abi::ForcedForm form;
  std::vector<abi::Rival> rivals;
};

/// Leaves in a prepared `program` only the entry, what it needs, and declarations of what it
/// imports: runtime symbols, and those global variables that were declarations before. Then call
/// Target::emit().
llvm::Expected<CompiledKernel> compileKernel(llvm::Module& program, const KernelRequest& request,
                                             const Target& target, Report& report);

} // namespace lanewise::compiler
