#include "CL/exec/transfer.h"

#include "CL/exec/pool.h"

#include <algorithm>
#include <cstring>
#include <exception>

namespace lanewise::exec {
namespace {

constexpr size_t parallelFromBytes = 256 << 10;
/// Transfers this large would push everything else out of the cache, and fall out of it themselves.
constexpr size_t streamingFromBytes = 24 << 20;
/// Long rows are shared out in pieces of about this size.
constexpr size_t pieceBytes = 64 << 10;
/// A fill copies from a block of about this size, which stays in the first-level cache.
constexpr size_t fillBlockBytes = 12 << 10;

/// Joins rows, then slices, that follow each other in both boxes.
Extent joined(Extent extent, Strided& a, Strided& b) {
  for (int round = 0; round < 2; ++round) {
    if (extent.rows != 1 && (a.rowPitch != extent.rowBytes || b.rowPitch != extent.rowBytes))
      break;
    extent = {extent.rowBytes * extent.rows, extent.slices, 1};
    a.rowPitch = a.slicePitch;
    b.rowPitch = b.slicePitch;
  }
  return extent;
}

std::byte* rowStart(const Strided& box, const Extent& extent, size_t row) {
  return box.data + row % extent.rows * box.rowPitch + row / extent.rows * box.slicePitch;
}

/// Calls `visit(row, offset, size)` on parts of rows that cover the extent, and start at multiples
/// of `granule`.
void forEachPart(Runner& runner, const Extent& extent, size_t granule, const auto& visit) {
  if (extent.bytes() == 0)
    return;
  const size_t piece = std::max<size_t>(pieceBytes / granule, 1) * granule;
  const size_t piecesPerRow = (extent.rowBytes - 1) / piece + 1;
  auto body = [&](void*, uint64_t first, uint64_t last) {
    while (first < last) {
      const size_t index = first % piecesPerRow;
      const size_t count = std::min(piecesPerRow - index, last - first);
      visit(first / piecesPerRow, index * piece,
            std::min(count * piece, extent.rowBytes - index * piece));
      first += count;
    }
  };
  const uint64_t pieces = piecesPerRow * extent.rows * extent.slices;
  if (extent.bytes() < parallelFromBytes)
    body(nullptr, 0, pieces);
  else
    runner.forEach(pieces, 0, body);
}

bool shouldStream(const Extent& extent) {
  return extent.bytes() >= streamingFromBytes && extent.rowBytes >= pieceBytes;
}

} // namespace

void copy(Runner& runner, Strided target, Strided source, Extent extent) {
  if (target == source)
    return;
  extent = joined(extent, target, source);
  const bool streaming = shouldStream(extent);
  forEachPart(runner, extent, 1, [&](size_t row, size_t offset, size_t size) {
    std::byte* const to = rowStart(target, extent, row) + offset;
    const std::byte* const from = rowStart(source, extent, row) + offset;
    if (streaming)
      streamingCopy(to, from, size);
    else
      std::memmove(to, from, size);
  });
}

void fill(Runner& runner, Strided target, Extent extent, std::span<const std::byte> pattern) {
  Strided same = target;
  extent = joined(extent, target, same);
  // Whole cache lines of the pattern, unless that would be more than a row.
  const size_t lines = pattern.size() * cacheLineBytes;
  std::vector<std::byte> block(std::min(
      extent.rowBytes, lines <= fillBlockBytes ? fillBlockBytes / lines * lines : pattern.size()));
  if (block.empty())
    return;
  std::ranges::copy(pattern, block.begin());
  for (size_t done = pattern.size(); done < block.size(); done *= 2)
    std::memcpy(&block[done], block.data(), std::min(done, block.size() - done));

  const bool streaming = shouldStream(extent);
  forEachPart(runner, extent, block.size(), [&](size_t row, size_t offset, size_t size) {
    std::byte* const to = rowStart(target, extent, row) + offset;
    for (size_t done = 0; done < size; done += block.size()) {
      const size_t count = std::min(block.size(), size - done);
      if (streaming)
        streamingCopy(to + done, block.data(), count);
      else
        std::memcpy(to + done, block.data(), count);
    }
  });
}

void copyNow(Strided target, Strided source, Extent extent) {
  struct Copy final : Task {
    Copy(Strided target, Strided source, Extent extent)
        : target(target), source(source), extent(extent) {}

    Task* run(Runner& runner) noexcept override {
      try {
        copy(runner, target, source, extent);
      } catch (...) {
        failure = std::current_exception();
      }
      done.set();
      return nullptr;
    }

    Strided target, source;
    Extent extent;
    std::exception_ptr failure;
    Flag done;
  };
  const Placement machine{limits().threads};
  Copy task(target, source, extent);
  task.origin = {&task, 0, &machine};
  Pool::instance().wait(task.done, {&task}, &task);
  if (task.failure)
    std::rethrow_exception(task.failure);
}

} // namespace lanewise::exec
