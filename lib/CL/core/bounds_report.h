// The driver's side of LANEWISE_CHECK=bounds.
#pragma once

#include "CL/core/kernel.h"
#include "abi/bounds_check.h"

namespace lanewise::core {

/// Tells one launch which addresses its pointer arguments are good for, and reports what it found.
class BoundsReport {
public:
  BoundsReport(const Kernel& kernel, Kernel::Snapshot& arguments);
  BoundsReport(const BoundsReport&) = delete;
  BoundsReport& operator=(const BoundsReport&) = delete;

  /// For Launch::bounds.
  abi::BoundsCheck* record() { return &record_; }

  /// After the launch: if an access was out of range, describes it on stderr and throws an Error.
  void conclude(const abi::KernelInfo& kernel) const;

private:
  std::vector<abi::ArgumentRange> ranges_;
  abi::BoundsCheck record_;
};

} // namespace lanewise::core
