// What the runtime needs from the instruction set. One cpu_<architecture>.cpp implements it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace lanewise::exec {

/// Data that different threads write is kept this far apart.
inline constexpr size_t cacheLineBytes = 64;

struct CpuIdentity {
  std::string vendor;
  std::string model;
  /// The vendor's PCI id, or 0 if it is not known.
  uint32_t vendorId = 0;
  /// The width of the widest vector register.
  unsigned vectorBytes = 0;
};

/// Asks the processor itself, so it reads no file.
const CpuIdentity& cpuIdentity();

/// One step of a busy wait.
void relax();

/// Calls `function(argument)` on the stack that ends at `stackTop`, in the default floating-point
/// environment, and restores the caller's. The function must not throw.
void callIsolated(void (*function)(void*), void* argument, void* stackTop);

/// Copies without filling the cache with the target. The copy is visible to other threads in the
/// same order as an ordinary one.
void streamingCopy(std::byte* target, const std::byte* source, size_t size);

} // namespace lanewise::exec
