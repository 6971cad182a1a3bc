// The patterns of access that get code of their own, and the launches on which that code must give
// way.
#include "support/harness.h"

#include <algorithm>
#include <numeric>
#include <random>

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

template <typename T>
void expectSortingSteps(const std::string& type, const std::string& body) {
  const Program program = build(R"(
    kernel void order(global T* data, uint distance) {
      uint own = get_global_id(0), other = own ^ distance;
      if (other > own) {
        T a = data[own], b = data[other];
        )" + body + "}}",
                                "-DT=" + type);
  std::mt19937 random;
  for (const size_t offset : {0, 4}) {
    for (const cl_uint distance : {1, 2, 3, 4, 7, 8, 16, 64}) {
      std::vector<T> data(16384);
      std::ranges::generate(data, [&] { return T(random() % 100); });
      std::vector<T> expected = data;
      for (size_t own = offset; own < offset + 8192; ++own)
        if (const size_t other = own ^ distance; other > own && expected[own] > expected[other])
          std::swap(expected[own], expected[other]);
      run(program, "order", {{8192}, {}, {offset}}, data, distance);
      ASSERT_EQ(data, expected) << type << " " << body << " " << offset << " " << distance;
    }
  }
}

TEST(Butterfly, ExchangesElementsWithinAVector) {
  for (const char* body : {"data[own] = min(a, b); data[other] = max(a, b);",
                           "if (a > b) { data[other] = a; data[own] = b; }"}) {
    expectSortingSteps<cl_int>("int", body);
    expectSortingSteps<cl_double>("double", body);
    expectSortingSteps<cl_short>("short", body);
  }
}

TEST(ShortRuns, OfEveryLengthKeepTheirPlaces) {
  // The first is little but its accesses, and gets scalar code where the runs are short.
  for (const std::string value : {"in[at]", "convert_int_rte(exp2(log2((float)in[at])))"}) {
    const Program program = build(R"(
      kernel void spread(global int* out, global const int* in, int length) {
        int i = get_global_id(0), at = i / length * 2 * length + i % length;
        out[at + length] += )" + value +
                                  ";}");
    std::vector<int> in(20000);
    std::iota(in.begin(), in.end(), 1);
    for (const int length : {1, 2, 5, 8, 33, 100, 1000}) {
      std::vector<int> out(in.size());
      std::vector<int> expected(in.size());
      for (int i = 0; i < 9000; ++i)
        expected[i + (i / length + 1) * length] = in[i + i / length * length];
      run(program, "spread", {{9000}}, out, in, length);
      ASSERT_EQ(out, expected) << value << " " << length;
    }
  }
}

TEST(Gather, UsesTheIndexThatWasLoaded) {
  const Program program = build(R"(
    kernel void look(global int* out, global int* columns, global const int* table, int row) {
      size_t i = get_global_id(0);
      int column = columns[i], first = table[row + column];
      columns[i] = 0;
      out[i] = (first * 1000 + table[row + column + 1]) * (column | 1) / (column | 1);
    })");
  std::vector<int> table(256);
  std::iota(table.begin(), table.end(), 0);
  std::vector<int> columns(8192);
  std::vector<int> expected;
  std::mt19937 random;
  for (int& column : columns) {
    column = static_cast<int>(random() % 200) - 100;
    expected.push_back((100 + column) * 1001 + 1);
  }
  std::vector<int> out(columns.size());
  run(program, "look", {{out.size()}}, out, columns, table, 100);
  EXPECT_EQ(out, expected);
}

TEST(Gather, TakesIndicesOfEverySize) {
  const std::string source = R"(
    kernel void count(global int* out, global const T* keys) {
      local int seen[256];
      local int* middle = seen + ((T)-1 < 0 ? 128 : 0);
      for (int at = get_local_id(0); at < 256; at += get_local_size(0))
        seen[at] = 0;
      T key = keys[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_add(middle + key, get_local_id(0));
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = middle[key];
    })";
  auto expectCounts = [&]<typename T>(const std::string& type, T) {
    std::vector<T> keys(1024);
    std::mt19937 random;
    std::ranges::generate(keys, [&] { return T(random() % 16 * 17 - std::is_signed_v<T> * 128); });
    for (const size_t group : {4, 64}) {
      std::vector<int> expected(keys.size());
      for (size_t own = 0; own < keys.size(); ++own)
        for (size_t other = 0; other < group; ++other)
          expected[own] += keys[own / group * group + other] == keys[own] ? int(other) : 0;
      std::vector<int> out(keys.size());
      run(build(source, "-DT=" + type), "count", {{keys.size()}, {group}}, out, keys);
      ASSERT_EQ(out, expected) << type << " " << group;
    }
  };
  expectCounts("char", cl_char{});
  expectCounts("uchar", cl_uchar{});
  expectCounts("short", cl_short{});
  expectCounts("uint", cl_uint{});
}

TEST(Gather, ReadsTablesOfEverySize) {
  for (const std::string type : {"char", "ushort", "float"}) {
    for (const int pairs : {3, 9, 31, 40}) {
      std::string source = "constant " + type + " table[][2] = {";
      for (int pair = 0; pair < pairs; ++pair)
        source += "{" + std::to_string(3 * pair) + ", " + std::to_string(100 - pair) + "},";
      source += R"(};
        kernel void look(global int* out, global const int* keys) {
          int key = keys[get_global_id(0)];
          if (key >= 0)
            out[get_global_id(0)] = table[key][0] * 1000 + table[key + 1][1];
        })";
      std::vector<int> keys(500);
      std::vector<int> expected;
      std::mt19937 random;
      for (int& key : keys) {
        key = static_cast<int>(random() % pairs) - 1;
        expected.push_back(key < 0 ? 0 : 3000 * key + 99 - key);
      }
      std::vector<int> out(keys.size());
      run(build(source), "look", {{out.size()}}, out, keys);
      ASSERT_EQ(out, expected) << type << " " << pairs;
    }
  }
}

TEST(Shuffle, TakesAMaskForEachWorkItem) {
  for (const size_t count : {4, 8, 16}) {
    for (const std::string options : {"", " -cl-opt-disable"}) {
      const Program program = build(R"(
        kernel void pick(global V* out, global const V* in, global const M* masks) {
          size_t i = get_global_id(0);
          if (i % 7 != 0)
            out[i] = shuffle(in[i], masks[i]);
        })",
                                    "-DV=float" + std::to_string(count) + " -DM=uint" +
                                        std::to_string(count) + options);
      std::vector<float> in(300 * count);
      std::iota(in.begin(), in.end(), 1.0F);
      std::vector<cl_uint> masks(in.size());
      std::ranges::generate(masks, std::mt19937());
      std::vector<float> out(in.size());
      run(program, "pick", {{300}}, out, in, masks);
      for (size_t at = 0; at < out.size(); ++at)
        ASSERT_EQ(out[at], at / count % 7 != 0 ? in[at / count * count + masks[at] % count] : 0)
            << count << " " << at;
    }
  }
}

TEST(SerialLoops, OfOneWorkItemKeepTheirOrder) {
  const Program program = build(R"(
    kernel void total(global int* out, global const int* in, int count) {
      local int sums[64];
      int own = get_local_id(0);
      sums[own] = in[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (own == 0) {
        for (int k = 0; k < count; ++k)
          sums[0] += in[k];
        for (int k = 1; k < 64; ++k)
          sums[k] += sums[k - 1];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = sums[own];
    })");
  std::vector<int> in(256);
  std::iota(in.begin(), in.end(), 1);
  for (const int count : {0, 5, 203}) {
    std::vector<int> expected(in.size());
    for (size_t first = 0; first < in.size(); first += 64)
      std::inclusive_scan(&in[first], &in[first] + 64, &expected[first], std::plus(),
                          count * (count + 1) / 2);
    std::vector<int> out(in.size());
    run(program, "total", {{out.size()}, {64}}, out, in, count);
    ASSERT_EQ(out, expected) << count;
  }
}

TEST(Records, MoveWholeAtEverySize) {
  // The square roots keep the second kernel on lanes.
  for (const std::string roots : {"0", "1"}) {
    for (const size_t words : {3, 4, 5, 25}) {
      const Program program = build(R"(
        typedef struct { int words[WORDS]; } Record;
        kernel void move(global Record* out, global const Record* in) {
          int i = get_global_id(0), from = i ^ 5;
          for (int k = 0; k < 40 * ROOTS; ++k)
            from = sqrt((float)(from * from));
          if (i % 3 != 0)
            out[i] = in[from];
        })",
                                    "-DWORDS=" + std::to_string(words) + " -DROOTS=" + roots);
      std::vector<int> in(1000 * words);
      std::iota(in.begin(), in.end(), 1);
      std::vector<int> out(in.size());
      std::vector<int> expected(in.size());
      for (size_t i = 0; i < 1000; ++i)
        std::copy_n(&in[(i ^ 5) * words], i % 3 != 0 ? words : 0, &expected[i * words]);
      run(program, "move", {{1000}}, out, in);
      ASSERT_EQ(out, expected) << roots << " " << words;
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
