// Finds out what the driver must know about a kernel before any code exists for it.
#pragma once

#include "abi/kernel_code.h"

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Inspects a kernel and its callees. The sub-group size comes from the kernel's
/// "intel_reqd_sub_group_size" metadata, if it has any.
abi::KernelTraits analyzeKernel(const llvm::Function& kernel);

} // namespace lanewise::compiler
