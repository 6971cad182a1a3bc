// Memory for buffers, images and shared allocations.
#pragma once

#include <cstddef>
#include <memory>

namespace lanewise::exec {

/// Uninitialised memory, placed for speed: large blocks get huge pages, and consecutive blocks
/// start in different cache sets, so that a[i], b[i] and c[i] don't evict each other.
class Allocation {
public:
  Allocation() = default;
  /// `alignment` is 0 or a power of two; abi::maxAlignment always holds. Throws std::bad_alloc if
  /// the system refuses, or if all allocations together would exceed limits().memoryBytes.
  explicit Allocation(size_t size, size_t alignment = 0);

  std::byte* data() const { return data_; }
  size_t size() const { return block_ ? block_.get_deleter().size : 0; }

private:
  struct Free {
    size_t size;
    void operator()(void* block) const;
  };

  std::unique_ptr<void, Free> block_{nullptr, Free{0}};
  std::byte* data_ = nullptr;
};

} // namespace lanewise::exec
