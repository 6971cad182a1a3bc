// Barriers in each place that the language allows, and in some that real programs add.
#include "support/harness.h"

#include <numeric>

using namespace lanewise::test;

namespace {

/// Build options, and a group size.
class Barriers : public testing::TestWithParam<std::tuple<std::string, size_t>> {
protected:
  static constexpr size_t groups = 70;

  size_t size() const { return std::get<1>(GetParam()); }

  /// Runs `body` with `out`, `id`, `size`, the local array `shelf` and `next()` in scope, and
  /// expects `out` to end as `expected(id)` in every group.
  void expect(const std::string& body, const std::function<int(int)>& expected) const {
    const std::string source = R"(
      /// The value of the next work-item in the group.
      int next(local int* restrict shelf, int value) {
        shelf[get_local_id(0)] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = shelf[(get_local_id(0) + 1) % get_local_size(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        return value;
      }
      kernel void test(global int* out, local int* restrict shelf, int three) {
        const int id = get_local_id(0), size = get_local_size(0);
        out += get_global_id(0);
        for (int i = 0; i < three; ++i)
          *out = -1;
    )" + body + "}";
    std::vector<int> out(groups * size());
    run(build(source, std::get<0>(GetParam())), "test", {{out.size()}, {size()}}, out,
        Local{size() * sizeof(int)}, 3);
    for (size_t item = 0; item < out.size(); ++item)
      ASSERT_EQ(out[item], expected(item % size())) << "work-item " << item;
  }
};

TEST_P(Barriers, InLoopWithSeveralExits) {
  expect(R"(int value = id, trips = 0;
            for (;; ++trips) {
              value = next(shelf, value);
              if (trips == 7) return;
              value = next(shelf, value);
              if (trips == three) break;
              if (trips == 1) continue;
              value += 1000;
            }
            *out = value;)",
         [&](int id) { return (id + 8) % size() + 2000; });
}

TEST_P(Barriers, UnderConditionThatOnlyTheDataMakesUniform) {
  expect("*out = *out < 0 ? next(shelf, id) : next(shelf, -id) + next(shelf, 1);",
         [&](int id) { return (id + 1) % size(); });
}

TEST_P(Barriers, KeepPrivateArraysAndPointersToThem) {
  expect(R"(int own[40];
            for (int i = 0; i < 40; ++i) own[i] = id * i;
            int* chosen = id % 2 ? &own[three] : &own[id % 40];
            *out = next(shelf, 5) + *chosen;)",
         [](int id) { return 5 + id * (id % 2 ? 3 : id % 40); });
}

TEST_P(Barriers, AreNotHeldUpByWorkItemsThatReturnOrTrap) {
  expect(R"(shelf[id] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (id % 4 == 1 || (id >= 32 && id < 96)) return;
            if (id % 4 == 2) __builtin_trap();
            *out = next(shelf, id + 1);)",
         [&](int id) {
           auto stays = [](int item) {
             return item % 4 != 1 && item % 4 != 2 && (item < 32 || item >= 96);
           };
           const int neighbour = (id + 1) % size();
           return !stays(id) ? -1 : stays(neighbour) ? neighbour + 1 : 0;
         });
}

TEST_P(Barriers, ThatOnlySomeWorkItemsReachDoNotHang) {
  expect(R"(int value = id;
            for (int i = 0; i < id % 50; ++i) { barrier(CLK_LOCAL_MEM_FENCE); value += 2; }
            if (id < 40) barrier(CLK_LOCAL_MEM_FENCE);
            *out = value;)",
         [](int id) { return id + id % 50 * 2; });
}

INSTANTIATE_TEST_SUITE_P(Forms, Barriers,
                         testing::Values(std::tuple("", 128), std::tuple("", 37),
                                         std::tuple("-cl-opt-disable", 5)));

TEST(LocalMemory, KeepsMaskedStoresOfRowsWhoseVectorsOverlap) {
  const Program program = build(R"(
    kernel void edges(global int* out, global const int* in) {
      local int tile[80];
      int x = get_local_id(0), y = get_local_id(1);
      if (x >= 12)
        tile[4 * y + x] = y * in[x];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(1) * 16 + x] = tile[12 + 4 * y + x % 4];
    })");
  std::vector<int> in(16);
  std::iota(in.begin(), in.end(), 0);
  std::vector<int> out(16 * 512);
  run(program, "edges", {{16, 512}, {16, 16}}, out, in);
  for (int at = 0; at < std::ssize(out); ++at)
    ASSERT_EQ(out[at], at / 16 % 16 * (12 + at % 4)) << at;
}

TEST(TiledProduct, MatchesTheHostOnSizesThatTilesDoNotDivide) {
  const Program program = build(R"(
    kernel void product(global int* c, global const int* a, global const int* b, int n) {
      local int left[16][16], right[16][16];
      int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
      int sum = 0;
      for (int t = 0; t < n; t += 16) {
        left[y][x] = row < n && t + x < n ? a[row * n + t + x] : 0;
        right[y][x] = column < n && t + y < n ? b[(t + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; ++k)
          sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      if (row < n && column < n)
        c[row * n + column] = sum;
    })");
  constexpr int n = 43;
  std::vector<int> a(n * n);
  std::iota(a.begin(), a.end(), -900);
  const std::vector<int> b(a.rbegin(), a.rend());
  std::vector<int> expected(n * n);
  for (int at = 0; at < n * n; ++at)
    for (int k = 0; k < n; ++k)
      expected[at] += a[at / n * n + k] * b[k * n + at % n];
  std::vector<int> c(n * n);
  run(program, "product", {{48, 48}, {16, 16}}, c, a, b, n);
  EXPECT_EQ(c, expected);
}

} // namespace
