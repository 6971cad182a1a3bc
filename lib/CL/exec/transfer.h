// Copies and fills. Large ones use all of a task's threads.
#pragma once

#include <cstddef>
#include <span>

namespace lanewise::exec {

class Runner;

/// The size of a box of bytes.
struct Extent {
  size_t rowBytes;
  size_t rows = 1;
  size_t slices = 1;

  size_t bytes() const { return rowBytes * rows * slices; }
};

/// Where a box lies in memory.
struct Strided {
  std::byte* data;
  size_t rowPitch = 0;
  size_t slicePitch = 0;

  Strided(const void* start, size_t rowPitch = 0, size_t slicePitch = 0)
      : data(static_cast<std::byte*>(const_cast<void*>(start))), rowPitch(rowPitch),
        slicePitch(slicePitch) {}
  bool operator==(const Strided&) const = default;
};

/// A transfer up to this size takes less time than handing it to another thread.
inline constexpr size_t quickTransferBytes = 32 << 10;

/// The boxes must be the same or not overlap.
void copy(Runner& runner, Strided target, Strided source, Extent extent);

/// Repeats `pattern`, whose size must divide the rows'.
void fill(Runner& runner, Strided target, Extent extent, std::span<const std::byte> pattern);

/// Copies on the calling thread, with the pool's help if the box is large.
void copyNow(Strided target, Strided source, Extent extent);

} // namespace lanewise::exec
