// The operation that runs a kernel over a range.
#pragma once

#include "CL/core/kernel.h"
#include "CL/core/launch_run.h"
#include "CL/core/queue.h"
#include "abi/bounds_check.h"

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

class KernelLaunch final : public Operation {
public:
  /// Takes the kernel's arguments as they are now, and gets its code, compiling it if need be.
  KernelLaunch(const Kernel& kernel, const Range& range, const Device& device);

  void run(exec::Runner& runner) const override;
  /// All that the arguments point into. Only constant pointers and the access qualifiers of images
  /// narrow it: a kernel can cast `const` away, and nothing enforces the flags of a buffer.
  Footprint footprint() const override;
  std::string_view name() const override { return info_->name; }

private:
  KernelLaunch(const Kernel& kernel, const Program::KernelCode& code, const Range& range,
               const Device& device);

  /// The object or allocation that an argument points into, which is empty for a null pointer.
  /// Nothing if the argument is no such pointer, or points to other memory of the host's.
  std::optional<Bytes> memoryOf(size_t index) const;
  std::vector<abi::ArgumentRange> argumentBounds() const;

  const SharedMemory& sharedMemory_;
  std::shared_ptr<jit::Program> program_;
  const abi::KernelInfo* info_;
  /// Without a variant for an empty range.
  jit::LaunchCode code_;
  /// Without `host` and `bounds`, which belong to a run.
  TiledLaunch plan_;
  unsigned threads_;
  Kernel::Snapshot arguments_;
  /// Only for LANEWISE_CHECK=bounds.
  std::optional<std::vector<abi::ArgumentRange>> bounds_;
};

/// A command that runs a new KernelLaunch.
Ref<Command> makeLaunch(Queue& queue, cl_command_type type, const Kernel& kernel,
                        const Range& range);

} // namespace lanewise::core
