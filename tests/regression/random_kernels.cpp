// Compares vector code with the width-1 code of -cl-opt-disable on random kernels.
#include "support/harness.h"
#include "support/random_kernel.h"

#include <sys/mman.h>

#include <algorithm>
#include <random>

using namespace lanewise::test;

namespace {

/// Address space in which any 32-bit offset can be read. Only the bytes near a wrap are not zero.
cl_ulong farMemory() {
  constexpr int64_t half = int64_t{1} << 31;
  void* mapping = mmap(nullptr, 3 * half, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED)
    throw std::bad_alloc();
  auto* origin = static_cast<uint8_t*>(mapping) + half;
  std::mt19937 random;
  for (const int64_t start : {-half, int64_t{-4096}, half - 4096, 2 * half - 8192})
    std::generate_n(origin + start, 8192, std::ref(random));
  return reinterpret_cast<cl_ulong>(origin);
}

/// Full and partial vectors, narrow groups, offsets, and a last group that is smaller.
const std::vector<Range> ranges{
    {{512}, {128}},      {{64, 8}, {16, 4}, {0, 3}},  {{300}, {100}, {5}}, {{512, 2}, {256, 1}},
    {{12, 32}, {3, 16}}, {{203, 3}, {32, 2}, {7, 1}}, {{40, 16}, {8, 8}}};

std::vector<cl_uint> resultOf(const Program& program, const Range& range, uint32_t seed) {
  static const cl_ulong far = farMemory();
  static const std::vector<cl_uint> input = [] {
    std::vector<cl_uint> words(inputWords);
    std::ranges::generate(words, std::mt19937());
    return words;
  }();
  const size_t items = range.global[0] * (range.global.size() > 1 ? range.global[1] : 1);
  std::vector<cl_uint> out(items * outputsPerItem);
  std::vector<cl_uint> counters(64);
  std::mt19937 random(seed);
  const cl_uint u0 = random() % 300;
  const cl_uint u1 = 1U << random() % 10;
  run(program, "random_kernel", range, out, counters, input, far, u0, u1);
  out.insert(out.end(), counters.begin(), counters.end());
  return out;
}

class RandomKernel : public testing::TestWithParam<uint32_t> {};

TEST_P(RandomKernel, VectorCodeMatchesScalarCode) {
  const uint32_t seed = GetParam();
  const std::string source = randomKernel(seed);
  const Program scalar = build(source, "-w -cl-std=CL3.0 -cl-opt-disable");
  const Program vector = build(source, "-w -cl-std=CL3.0");
  // The first range gets code made for it, and the second has to make do with that.
  for (const uint32_t launch : {0U, 1U}) {
    const Range& range = ranges[(seed + launch) % ranges.size()];
    const std::vector<cl_uint> expected = resultOf(scalar, range, seed + launch);
    const std::vector<cl_uint> actual = resultOf(vector, range, seed + launch);
    const size_t at = std::ranges::mismatch(actual, expected).in1 - actual.begin();
    ASSERT_EQ(at, actual.size()) << "launch " << launch << " gives " << actual[at] << ", not "
                                 << expected[at] << ", in " << source;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomKernel, testing::ValuesIn(testSeeds()),
                         testing::PrintToStringParamName());

} // namespace
