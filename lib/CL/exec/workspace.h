// The memory that a thread needs to run kernels.
#pragma once

#include "CL/exec/allocation.h"

namespace lanewise::exec {

/// A guarded stack and scratch memory, used by one thread at a time. Both are made at first need.
class Workspace {
public:
  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// Makes sure of the stack and of this much scratch memory. Returns false if memory is short.
  bool reserve(size_t scratchBytes) noexcept;
  /// Gives back scratch memory that is too large to keep.
  void trim();

  void* stackTop() const;
  void* scratch() const { return scratch_.data(); }

private:
  std::byte* stack_ = nullptr;
  Allocation scratch_;
};

} // namespace lanewise::exec
