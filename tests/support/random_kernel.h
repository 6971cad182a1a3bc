// Writes random OpenCL C kernels whose results the language fixes completely.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::test {

/// The kernel's signature is
///
///   kernel void random_kernel(global uint* out, global uint* counters, global const uint* in,
///                             ulong far, uint u0, uint u1)
///
/// `out` has `outputsPerItem` words for each work-item, `counters` has 64 and `in` has
/// `inputWords`. `far` is the address of bytes that can be read at any `int` or `uint` offset.
/// Groups have at most 256 work-items.
std::string randomKernel(uint32_t seed);

inline constexpr size_t outputsPerItem = 18;
inline constexpr size_t inputWords = 1 << 17;

/// The usual seeds, or those of LANEWISE_TEST_SEEDS=FIRST-LAST.
std::vector<uint32_t> testSeeds();

} // namespace lanewise::test
