// The records that the driver hands to a compiled kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace lanewise::abi {

struct BoundsCheck;

using Size3 = std::array<uint64_t, 3>;

/// No dimension of a work-group, nor their product, exceeds this.
inline constexpr uint64_t maxWorkGroupSize = 4096;

/// The alignment of the argument block, of scratch memory and of each local argument in it.
inline constexpr uint64_t maxAlignment = 128;

/// A kernel's frames never take more stack than this: large private data lives in scratch memory.
inline constexpr uint64_t kernelStackBytes = 16 << 20;

/// One NDRange. Unused dimensions have offset 0 and size 1, and no size is 0.
struct Launch {
  Size3 globalOffset{0, 0, 0};
  Size3 globalSize{1, 1, 1};
  /// As enqueued. The last group of a dimension is smaller if this doesn't divide the global size.
  Size3 localSize{1, 1, 1};
  /// The unit of scheduling, set by planTiles(): a work-group, or any box of work-items if the
  /// kernel can't tell groups apart. Tiles are numbered with x running fastest.
  Size3 tileSize{1, 1, 1};
  Size3 tileCount{1, 1, 1};
  Size3 groupCount{1, 1, 1};
  uint64_t workDim = 1;
  /// The local arguments occupy this many bytes, a multiple of maxAlignment, at the start of
  /// scratch memory.
  uint64_t localArgumentBytes = 0;
  /// 1 if the pointer arguments are all buffers or null, and no two of them overlap.
  uint64_t separateBuffers = 0;
  /// Passed on to the runtime's functions, such as printf.
  void* host = nullptr;
  /// Only for a kernel that was compiled to check its accesses.
  BoundsCheck* bounds = nullptr;
};

/// Runs tiles [first, last) on the calling thread. `arguments` is laid out as KernelInfo says.
/// `scratch` has scratchBytes() bytes that no other running call uses; their contents don't matter.
using KernelEntry = void (*)(const void* arguments, const Launch* launch, void* scratch,
                             uint64_t first, uint64_t last);

} // namespace lanewise::abi
