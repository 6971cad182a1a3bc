// The functions through which work-items cooperate: sub-groups, work-groups, copies and atomics.
#include "support/harness.h"

#include <numeric>

using namespace lanewise::test;

namespace {

/// Runs three groups, the last of them partial, and expects each condition to hold wherever `guard`
/// does. Conditions may use value(n), which is some number for each id n, and SUM over a range.
void expectTrue(const std::string& guard, const std::vector<std::string>& conditions) {
  std::string source = R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    int value(uint n) { return n * 37 % 23 - 11; }
    #define SUM(end, term) ({ int sum = 0; for (uint n = 0; n < (end); ++n) sum += term; sum; })
    kernel void test(global int* failures) {
      uint id = get_local_id(0), count = get_local_size(0), lane = get_sub_group_local_id();
      uint size = get_sub_group_size(), width = get_max_sub_group_size();
      if ()";
  source += guard + ") {\n";
  for (const std::string& condition : conditions)
    source += "atomic_add(failures++, !(" + condition + "));\n";
  const Program program = build(source + "}}", "-cl-std=CL3.0");
  std::vector<int> failures(conditions.size());
  run(program, "test", {{2 * 96 + 43}, {96}}, failures);
  for (size_t index = 0; index < failures.size(); ++index)
    EXPECT_EQ(failures[index], 0) << conditions[index];
}

TEST(WorkGroupFunctions, CombineEveryWorkItem) {
  expectTrue("true", {"work_group_reduce_add(value(id)) == SUM(count, value(n))",
                      "work_group_scan_inclusive_add((double)value(id)) == SUM(id + 1, value(n))",
                      "work_group_scan_exclusive_add((long)value(id)) == SUM(id, value(n))",
                      "work_group_reduce_min(value(id)) == -11",
                      "work_group_reduce_max((uint)value(id)) == ~0u",
                      "work_group_scan_exclusive_max((half)id) == (id ? id - 1 : -INFINITY)",
                      "work_group_broadcast((float)value(id), 41) == value(41)",
                      "work_group_any(id == 42)", "!work_group_all(id != 42)"});
}

TEST(SubGroupFunctions, CombineEveryLane) {
  expectTrue(
      "true",
      {"sub_group_reduce_add(1) == size", "get_num_sub_groups() == (count + width - 1) / width",
       "sub_group_scan_exclusive_add((float)value(lane)) == SUM(lane, value(n))",
       "sub_group_reduce_min((char)(lane - 1)) == -1",
       "sub_group_broadcast((long2)(lane, id), 2).y == id - lane + 2",
       "sub_group_shuffle((half)lane, size - 1 - lane) == size - 1 - lane",
       "sub_group_shuffle_up(id, 1) == id - 1 || lane == 0",
       "sub_group_shuffle_xor(lane, 1) == (lane ^ 1) || size < width",
       "sub_group_rotate(lane, 3) == (lane + 3) % width || size < width",
       "sub_group_clustered_rotate(lane, 1, 4) == (lane & ~3) + (lane + 1) % 4 || size < width",
       "sub_group_clustered_reduce_max(lane, 4) == min(lane | 3, size - 1)",
       "intel_sub_group_shuffle_down(lane, lane + width, 5) == lane + 5 || size < width",
       "intel_sub_group_shuffle_up(lane - width, lane, 5) == lane - 5 || size < width",
       "sub_group_ballot_bit_count(get_sub_group_gt_mask()) == width - 1 - lane"});
}

TEST(SubGroupFunctions, SeeOnlyActiveLanes) {
  expectTrue("lane % 3 == 1",
             {"sub_group_elect() == (lane == 1)", "sub_group_broadcast_first(lane) == 1",
              "sub_group_ballot(1).x == SUM(size, (n % 3 == 1) << n)",
              "sub_group_ballot_exclusive_scan(sub_group_ballot(1)) == lane / 3",
              "sub_group_non_uniform_all_equal(lane % 3)", "!sub_group_non_uniform_any(lane == 0)",
              "sub_group_non_uniform_scan_inclusive_mul(2) == 2 << lane / 3",
              "sub_group_non_uniform_scan_exclusive_logical_and(lane + 1) == 1"});
}

TEST(SubGroupFunctions, RunOnFromRowToRow) {
  const std::string source = R"(
    kernel void test(global int* out) {
      int own = get_global_linear_id(), sum = sub_group_reduce_add((int)get_local_linear_id());
      BARRIER;
      out[own] = sum * 1000 + get_sub_group_id() * 16 + get_sub_group_local_id();
    })";
  for (const std::string barrier : {"0", "barrier(CLK_LOCAL_MEM_FENCE)"}) {
    for (const auto [x, y, z] :
         {std::array<size_t, 3>{12, 1, 1}, {40, 1, 1}, {8, 8, 1}, {5, 3, 3}}) {
      // The second group along x is as large as the first, and the third is one work-item wide.
      const size_t width = 2 * x + 1;
      std::vector<int> out(width * y * z);
      run(build(source, "-cl-std=CL3.0 -DBARRIER=" + barrier), "test", {{width, y, z}, {x, y, z}},
          out);
      for (size_t own = 0; own < out.size(); ++own) {
        const size_t columns = own % width < 2 * x ? x : 1;
        const size_t id = own / width * columns + own % width % x;
        const size_t first = id / 16 * 16;
        const size_t end = std::min(first + 16, columns * y * z);
        ASSERT_EQ(out[own], (first + end - 1) * (end - first) / 2 * 1000 + id) << x << " " << own;
      }
    }
  }
}

TEST(SubGroupFunctions, ReadAndWriteBlocks) {
  const Program program = build(R"(
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void test(global uint* out, global const uint* in) {
      uint start = 16 * get_sub_group_id();
      intel_sub_group_block_write2(out + start, intel_sub_group_block_read2(in + start).yx);
    })");
  std::vector<int> in(32), out(32);
  std::iota(in.begin(), in.end(), 0);
  run(program, "test", {{16}, {16}}, out, in);
  for (int index = 0; index < 32; ++index)
    ASSERT_EQ(out[index], index ^ 8);
}

TEST(Clocks, Advance) {
  expectTrue("true", {"({ ulong start = clock_read_device(); barrier(CLK_LOCAL_MEM_FENCE);"
                      "   as_ulong(clock_read_hilo_work_group()) > start; })"});
}

TEST(AsyncCopies, GatherAndScatterWholeElements) {
  const Program program = build(R"(
    kernel void test(global int3* out, global const int3* in) {
      local int3 staged[50];
      event_t event = async_work_group_strided_copy(staged, in, 50, 2, 0);
      wait_group_events(1, &event);
      event = async_work_group_copy(out, staged, 50, 0);
      wait_group_events(1, &event);
    })");
  std::vector<int> in(400), out(201, -1);
  std::iota(in.begin(), in.end(), 0);
  run(program, "test", {{7, 3}, {7, 3}}, out, in);
  for (int index = 0; index < 200; ++index)
    ASSERT_EQ(out[index], index / 4 * 8 + index % 4);
  EXPECT_EQ(out[200], -1);
}

TEST(Atomics, OnHalfLeaveTheNeighbourAlone) {
  const Program program = build(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void test(global atomic_half* halves) {
      atomic_fetch_add(halves, 1.0h);
      atomic_fetch_max(halves + 1, (half)get_global_id(0));
    })",
                                "-cl-std=CL3.0");
  std::vector<_Float16> halves(3);
  run(program, "test", {{2048}, {64}}, halves);
  EXPECT_EQ(std::vector<float>(halves.begin(), halves.end()), (std::vector<float>{2048, 2047, 0}));
}

TEST(Atomics, LoseNoUpdateAcrossGroups) {
  const Program program = build(R"(
    kernel void test(global int* ints, global atomic_long* longs, global atomic_float* floats) {
      int id = get_global_id(0);
      atomic_inc(ints);
      atomic_min(ints + 1, 5 - id);
      atomic_max((global uint*)ints + 2, 5 - id);
      atomic_fetch_add_explicit(longs, 1l << 32, memory_order_relaxed, memory_scope_work_group);
      long seen = atomic_load(longs + 1);
      while (!atomic_compare_exchange_weak(longs + 1, &seen, seen + 2)) {}
      atomic_fetch_add(floats, 0.5f);
      atomic_fetch_min(floats + 1, (float)-id);
    })",
                                "-cl-std=CL3.0");
  constexpr int count = 1 << 16;
  std::vector<int> ints(3);
  std::vector<int64_t> longs(2);
  std::vector<float> floats(2);
  run(program, "test", {{count}, {64}}, ints, longs, floats);
  EXPECT_EQ(ints, (std::vector{count, 6 - count, -1}));
  EXPECT_EQ(longs, (std::vector<int64_t>{int64_t(count) << 32, 2 * count}));
  EXPECT_EQ(floats, (std::vector<float>{count * 0.5f, 1 - count}));
}

} // namespace
