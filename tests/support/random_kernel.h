// Writes random kernels whose results the language fixes completely. Each is OpenCL C and, after
// data/host_kernel.h, C as well.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::test {

/// The kernel's signature is
///
///   kernel void random_kernel(global uint* out, global uint* twin, global uint* counters,
///                             global const uint* in, ulong far, Numbers numbers, local uint* pool)
///
/// `out` has `outputsPerItem` words for each work-item and 64 more, `twin` has one for each and may
/// be `out`, `counters` has 64 and `in` has `inputWords`. `far` is the address of bytes that can be
/// read at any `int` or `uint` offset. Groups have at most `poolWords` work-items.
struct RandomKernel {
  explicit RandomKernel(uint32_t seed);

  std::string source;
  /// Otherwise `pool` is a `uint`, so that the kernel can't tell groups apart.
  bool hasPool;
};

struct Numbers {
  uint32_t u0;
  uint32_t u1;
};

inline constexpr size_t outputsPerItem = 18;
inline constexpr size_t inputWords = 1 << 17;
inline constexpr size_t poolWords = 256;

/// The first `usual` seeds, or those of LANEWISE_TEST_SEEDS=FIRST-LAST.
std::vector<uint32_t> testSeeds(uint32_t usual);

} // namespace lanewise::test
