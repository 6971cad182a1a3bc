#include "CL/exec/allocation.h"

#include "CL/exec/limits.h"
#include "abi/launch.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace lanewise::exec {
namespace {

constexpr size_t pageBytes = 4096;
constexpr size_t hugePageBytes = 2 << 20;
constexpr size_t staggerFromBytes = 64 << 10;
constexpr size_t staggerCount = 16;
/// Odd multiples of the alignment reach every offset in a page. This one also keeps neighbours
/// far enough apart that a load is not mistaken for a recent store to the other block.
constexpr size_t staggerStep = 7 * abi::maxAlignment;

std::atomic<uint64_t> allocatedBytes{0};
std::atomic<size_t> staggerIndex{0};

} // namespace

Allocation::Allocation(size_t size, size_t alignment) {
  alignment = std::max<size_t>(alignment, abi::maxAlignment);
  const bool huge = size >= hugePageBytes;
  size_t boundary = alignment;
  size_t offset = 0;
  if (size >= staggerFromBytes) {
    const size_t index = staggerIndex.fetch_add(1, std::memory_order_relaxed) % staggerCount;
    // In a huge page, the address also decides the set in the second-level cache.
    offset = (index * staggerStep % pageBytes + (huge ? index * pageBytes : 0)) & -alignment;
    boundary = std::max(alignment, huge ? hugePageBytes : pageBytes);
  }

  const uint64_t limit = limits().memoryBytes;
  if (size > limit || alignment > limit)
    throw std::bad_alloc();
  const bool fits = allocatedBytes.fetch_add(size, std::memory_order_relaxed) + size <= limit;
  // malloc reuses freed blocks, which spares short-lived buffers their page faults.
  void* const block = fits ? std::malloc(boundary + offset + size) : nullptr;
  if (!block) {
    allocatedBytes.fetch_sub(size, std::memory_order_relaxed);
    throw std::bad_alloc();
  }
  block_ = {block, Free{size}};
  std::byte* const base =
      static_cast<std::byte*>(block) + -reinterpret_cast<uintptr_t>(block) % boundary;
  if (huge)
    madvise(base, (offset + size) & -hugePageBytes, MADV_HUGEPAGE);
  data_ = base + offset;
}

void Allocation::Free::operator()(void* block) const {
  std::free(block);
  allocatedBytes.fetch_sub(size, std::memory_order_relaxed);
}

} // namespace lanewise::exec
