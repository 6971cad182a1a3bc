// Runs a random kernel as ordinary C, with no part of the driver involved.
#pragma once

#include "support/opencl.h"

#include <functional>

namespace lanewise::test {

class HostKernel {
public:
  /// Compiles and loads `source`. Throws if it can't.
  explicit HostKernel(const std::string& source);
  HostKernel(const HostKernel&) = delete;
  ~HostKernel();

  /// Calls `call` with the kernel's address once for each work-item. Those of a group take turns.
  void run(const Range& range, const std::function<void(void* kernel)>& call) const;

private:
  void* library_;
};

} // namespace lanewise::test
