// Loops that work-items leave at very different times, so that the last ones change lanes.
#include "support/harness.h"

#include <algorithm>
#include <random>

using namespace lanewise::test;

namespace {

TEST(Stragglers, EachRunsToItsOwnEndOnce) {
  const Program program = build(R"(
    kernel void collatz(global uint* steps, uint count) {
      size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
      if (i >= count)
        return;
      uint taken = 0;
      for (ulong n = (i + 1) << 30 | 1; n != 1; ++taken)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
      steps[i] += taken;
    })");
  constexpr cl_uint count = 4001;
  std::vector<cl_uint> expected(4096);
  for (uint64_t i = 0; i < count; ++i)
    for (uint64_t n = (i + 1) << 30 | 1; n != 1; ++expected[i])
      n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  std::vector<cl_uint> steps(expected.size());
  run(program, "collatz", {{steps.size()}, {256}}, steps, count);
  EXPECT_EQ(steps, expected);
}

/// A loop that carries values of many types, and has a random choice of exits and effects.
std::string randomLoop(uint32_t seed) {
  std::mt19937 random(seed);
  auto maybe = [&](const std::string& text) { return random() % 2 ? text + "\n" : ""; };
  auto rarely = [&] { return "(h >> 9) % " + std::to_string(8 << random() % 6) + " == 0"; };
  std::string source = R"(
    kernel void walk(global uint* out, global const uint* in, uint limit) {
      uint id = get_global_id(1) * get_global_size(0) + get_global_id(0) - get_global_offset(0);
      uint h = in[id % 256] ^ id, trips = 0, first = in[id % 7];
      uchar small = id;
      bool flag = id & 4;
      long wide = -(long)id << 31;
      float real = id;
      double2 pair = (double2)(id, 1);
      global const uint* cursor = in + id % 64;
  )";
  source += maybe("if (id % 11 == 3) return;");
  source += maybe("for (uint k = 0; k < id % 5; ++k) h += in[k];");
  source += maybe("if (h & 1024)");
  source += "do { h = h * 1664525 + 1013904223;\n";
  for (const char* statement :
       {"small = small * 3 + 1;", "flag ^= h >> 31;", "wide = wide * 5 + first;",
        "real = real * 0.5f + (h & 15);", "pair = pair.yx * 0.5 + 1;", "h ^= in[h >> 24];",
        "h += *cursor; cursor = in + (h >> 25);", "h += get_local_id(0) + get_group_id(1);",
        "if (h >> 30) out[2 * id + 1] += h;", "for (uint k = h >> 30; k != 0; --k) h += k * h;"})
    source += maybe(statement);
  source += maybe("if (" + rarely() + ") { small += 9; break; }");
  source += maybe("if (" + rarely() + " && h & 1) { out[2 * id] = trips; return; }");
  source += maybe("if (trips == limit) { wide = ~wide; break; }");
  source += "++trips; } while (!(" + rarely() + "));\n";
  return source + R"(
      out[2 * id] += h + trips + small + flag + wide % 1000003 + as_uint(real) + *cursor +
                     (uint)(pair.x * 64 + pair.y) + get_global_id(0);
    })";
}

class RandomLoop : public testing::TestWithParam<uint32_t> {};

TEST_P(RandomLoop, MatchesScalarCode) {
  const std::string source = randomLoop(GetParam());
  const std::vector<Range> ranges{{{1000}, {250}, {3}}, {{64, 16}, {16, 8}}, {{4, 256}, {4, 32}}};
  std::vector<cl_uint> in(256);
  std::ranges::generate(in, std::mt19937(GetParam()));
  auto resultWith = [&](const std::string& options) {
    std::vector<cl_uint> out(2048);
    run(build(source, options), "walk", ranges[GetParam() % ranges.size()], out, in, cl_uint{90});
    return out;
  };
  EXPECT_EQ(resultWith(""), resultWith("-cl-opt-disable")) << source;
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomLoop, testing::Range<uint32_t>(0, 24));

} // namespace
