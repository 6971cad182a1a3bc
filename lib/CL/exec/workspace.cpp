#include "CL/exec/workspace.h"

#include "abi/launch.h"

#include <sys/mman.h>

namespace lanewise::exec {
namespace {

constexpr size_t guardBytes = 1 << 20;
/// Beyond the kernel's frames, the runtime's functions and the host's signal handlers need room.
constexpr size_t stackBytes = abi::kernelStackBytes + (1 << 20);
constexpr size_t keptScratchBytes = 32 << 20;

} // namespace

Workspace::~Workspace() {
  if (stack_)
    munmap(stack_, guardBytes + stackBytes);
}

bool Workspace::reserve(size_t scratchBytes) noexcept {
  if (!stack_) {
    void* const mapping = mmap(nullptr, guardBytes + stackBytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
      return false;
    if (mprotect(mapping, guardBytes, PROT_NONE) != 0) {
      munmap(mapping, guardBytes + stackBytes);
      return false;
    }
    stack_ = static_cast<std::byte*>(mapping);
  }
  if (scratchBytes > scratch_.size()) {
    scratch_ = {};
    try {
      scratch_ = Allocation(scratchBytes);
    } catch (const std::bad_alloc&) {
      return false;
    }
  }
  return true;
}

void Workspace::trim() {
  if (scratch_.size() > keptScratchBytes)
    scratch_ = {};
}

void* Workspace::stackTop() const {
  return stack_ + guardBytes + stackBytes;
}

} // namespace lanewise::exec
