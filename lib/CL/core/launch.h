// Turns a kernel and a range into a command.
#pragma once

#include "CL/core/kernel.h"
#include "CL/core/queue.h"

namespace lanewise::core {

/// A range as the API gives it. Each array is null or has `dimensions` elements.
struct Range {
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;

  bool isEmpty() const {
    return !global || std::find(global, global + dimensions, 0) != global + dimensions;
  }
};

/// Checks a range, and chooses its local size if it has none. An empty range gives one work-item.
abi::Launch shapeLaunch(const abi::KernelInfo& kernel, const Range& range, const Device& device);

/// Takes the kernel's arguments as they are now, and gets its code, compiling it if need be.
Ref<Command> makeLaunch(Queue& queue, cl_command_type type, const Kernel& kernel,
                        const Range& range);

} // namespace lanewise::core
