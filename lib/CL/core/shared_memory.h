// The allocations that applications address by pointer: SVM and USM.
#pragma once

#include "CL/core/device.h"
#include "CL/exec/allocation.h"

#include <map>
#include <optional>

namespace lanewise::core {

/// A context's allocations, by address. Those still there when it goes are freed with it.
class SharedMemory {
public:
  struct Traits {
    /// A cl_unified_shared_memory_type_intel, or 0 for SVM.
    cl_uint type = 0;
    cl_bitfield flags = 0;
    Ref<Device> device;
  };

  struct Block {
    std::byte* base;
    size_t size;
    Traits traits;
  };

  /// Returns the address.
  void* add(exec::Allocation memory, Traits traits);
  /// Gives up the allocation that starts at `base`. The result is empty if there is none.
  exec::Allocation take(void* base);
  /// The allocation that holds `address`, if one does.
  std::optional<Block> find(const void* address) const;

private:
  struct Entry {
    exec::Allocation memory;
    Traits traits;
  };

  mutable exec::Mutex mutex_;
  std::map<const void*, Entry> entries_;
};

} // namespace lanewise::core
