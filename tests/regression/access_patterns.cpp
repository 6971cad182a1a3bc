// The patterns of access that get code of their own, and the launches on which that code must give
// way.
#include "support/harness.h"

#include <numeric>

using namespace lanewise::test;

namespace {

template <typename T>
void expectTransposition(const std::string& type) {
  const std::string source = R"(
    kernel void flip(global T* out, global const T* in, int width, int height, int step) {
      int x = get_global_id(0), y = get_global_id(1);
      if (x >= width || y >= height)
        return;
      if (READS)
        out[y * width + x] = in[(x * height + y) * step];
      else
        out[(x * height + y) * step] = in[y * width + x];
    })";
  for (const bool reads : {false, true}) {
    const Program program = build(source, "-DT=" + type + " -DREADS=" + std::to_string(reads));
    // With a step of 2 the rows are no neighbours after all.
    for (const auto [width, height, step] :
         {std::array{256, 128, 1}, {203, 141, 1}, {136, 72, 2}}) {
      std::vector<T> in(width * height * step);
      std::iota(in.begin(), in.end(), T{1});
      std::vector<T> out(in.size());
      std::vector<T> expected(in.size());
      for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
          const int along = y * width + x;
          const int across = (x * height + y) * step;
          expected[reads ? along : across] = in[reads ? across : along];
        }
      }
      run(program, "flip", {{256, 144}}, out, in, width, height, step);
      ASSERT_EQ(out, expected) << type << " " << reads << " " << width;
    }
  }
}

TEST(Transposition, MovesElementsOfEverySize) {
  expectTransposition<cl_uchar>("uchar");
  expectTransposition<cl_ushort>("ushort");
  expectTransposition<cl_float>("float");
  expectTransposition<cl_uint>("uchar4");
  expectTransposition<cl_double>("double");
}

TEST(Butterfly, PairsLanesAtEveryDistanceAndOffset) {
  const Program program = build(R"(
    kernel void exchange(global int* out, global const int* in, uint flips) {
      uint i = get_global_id(0);
      if (i % 5 != 0)
        out[i ^ flips] = in[i] * 3 + in[i ^ flips];
    })");
  std::vector<int> in(16384);
  std::iota(in.begin(), in.end(), 1);
  for (const size_t offset : {0, 3}) {
    for (const cl_uint flips : {0, 1, 2, 7, 8, 21, 64, 255}) {
      std::vector<int> out(in.size());
      std::vector<int> expected(in.size());
      for (size_t i = offset; i < offset + 8192; ++i)
        expected[i ^ flips] = i % 5 != 0 ? in[i] * 3 + in[i ^ flips] : 0;
      run(program, "exchange", {{8192}, {}, {offset}}, out, in, flips);
      ASSERT_EQ(out, expected) << offset << " " << flips;
    }
  }
}

/// Each step doubles `sums[i]` if `terms` is the same memory, and adds `terms[i]` if not.
class Overlap : public testing::TestWithParam<bool> {
protected:
  static constexpr size_t items = 8192;

  void SetUp() override {
    // The first launch decides what the code is tuned for.
    const Memory other = wrap(ones.data(), items * sizeof(int));
    launch(GetParam() ? whole.get() : other.get());
    std::ranges::fill(memory, 1);
  }

  void launch(cl_mem terms, cl_int shift = 0) {
    run(program, "add", {{items}}, whole.get(), terms, shift, 3);
  }

  void expectAll(int value, size_t shift = 0) const {
    EXPECT_EQ(std::count(&memory[shift], &memory[shift] + items, value), items);
  }

  const std::vector<int> ones = std::vector(items, 1);
  std::vector<int> memory = std::vector(2 * items, 1);
  const Memory whole = wrap(memory.data(), memory.size() * sizeof(int));
  const Program program = build(R"(
    kernel void add(global int* sums, global const int* terms, int shift, int steps) {
      for (int step = 0; step < steps; ++step)
        sums[get_global_id(0) + shift] += terms[get_global_id(0)];
    })");
};

TEST_P(Overlap, OfNothing) {
  launch(wrap(ones.data(), items * sizeof(int)).get());
  expectAll(4);
}

TEST_P(Overlap, OfABufferWithItself) {
  launch(whole.get());
  expectAll(8);
}

TEST_P(Overlap, OfABufferWithItsSubBuffer) {
  const cl_buffer_region region{items * sizeof(int), items * sizeof(int)};
  const Memory part(
      clCreateSubBuffer(whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  launch(part.get(), items);
  expectAll(8, items);
}

TEST_P(Overlap, OfABufferWithAPlainPointer) {
  const Kernel kernel = kernelOf(program, "add");
  detail::setArgument(kernel.get(), 0, whole.get());
  check(clSetKernelArgSVMPointer(kernel.get(), 1, memory.data()));
  detail::setArgument(kernel.get(), 2, 0);
  detail::setArgument(kernel.get(), 3, 3);
  launchAndWait(kernel, {{items}});
  expectAll(8);
}

INSTANTIATE_TEST_SUITE_P(AfterALaunchWithAndWithout, Overlap, testing::Bool());

} // namespace
