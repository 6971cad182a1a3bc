// The driver's side of LANEWISE_CHECK=bounds.
#pragma once

#include "abi/bounds_check.h"
#include "abi/kernel_info.h"

namespace lanewise::core {

/// After a run: if an access was out of range, describes it on stderr and throws an Error.
void reportBounds(const abi::BoundsCheck& record, const abi::KernelInfo& kernel);

} // namespace lanewise::core
