// Decides whether a SPIR-V module is whole, and asks only for what the device offers.
#pragma once

#include "abi/features.h"
#include "abi/spirv_module.h"

#include <llvm/Support/Error.h>

namespace lanewise::compiler {

/// The error names the damage, or each version, extension and capability that the device lacks.
/// Float64 passes, so that findDoubles() can say where the module uses it.
llvm::Error checkSpirv(const abi::SpirvModule& module, const abi::FeatureSet& features);

} // namespace lanewise::compiler
