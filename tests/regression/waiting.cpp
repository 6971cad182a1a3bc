// Work-items that wait for each other all get to their end, whatever the wait looks like.
#include "support/api.h"
#include "support/programs.h"

#include <algorithm>
#include <numeric>

namespace lanewise::test {
namespace {

constexpr size_t items = 300;

/// Runs `body` with `l` the local id and `g` the global one, optimised and not, with sub-groups and
/// without. `out` has a word for each work-item, and `w` has 512 that start as zero.
void expectOutput(const std::string& body, const std::function<int(size_t)>& expected,
                  const std::string& functions = "") {
  for (const char* lanes : {"", "w[500] = get_sub_group_id();"}) {
    std::string source = functions + R"(
        kernel void k(volatile global int* out, volatile global int* w) {
          const int l = get_local_id(0), g = get_global_id(0), size = get_local_size(0);
          local int flags[64];)";
    source.append(lanes).append(body).append("}");
    for (const char* options : {"-cl-std=CL3.0", "-cl-std=CL3.0 -cl-opt-disable"}) {
      const Program program = build(source, options);
      std::vector<int> out(items);
      run(program, "k", {{items}, {64}}, out, std::vector<int>(512));
      for (size_t g = 0; g < items; ++g)
        ASSERT_EQ(out[g], expected(g)) << "at " << g << " of " << body << lanes << options;
    }
  }
}

int countInFirst(size_t g) {
  return g == 0 ? items : 0;
}

TEST(Lock, OfAnyShapeIsTakenByEachWorkItemInTurn) {
  for (const char* take :
       {"while (atomic_cmpxchg(w, 0, 1)) {}", "while (atomic_xchg(w, 1)) {}",
        "int old; do old = *w & ~1; while (atomic_cmpxchg(w, old, old | 1) != old);",
        "do while (*w) {} while (atomic_or(w, 1) & 1);",
        "int no; do no = 0; while (!atomic_compare_exchange_weak((global atomic_int*)w, &no, 1));",
        "while (atomic_flag_test_and_set((global atomic_flag*)w)) {}",
        "for (global int* got = (global int*)w + 1 + g; !*got;) if (!atomic_xchg(w, 1)) *got = 1;",
        "int got[2] = {0, 0}; while (!got[l & 1]) if (!atomic_xchg(w, 1)) got[g & 1] = 1;",
        "for (int i = 0; i < 1; ++i) if (atomic_xchg(w, 1)) --i;",
        "if (g & 1) goto test; again: out[1] = 0; test: if (atomic_xchg(w, 1)) goto again;"})
    expectOutput(take + std::string("out[0] += 1; atomic_xchg(w, 0);"), countInFirst);
}

TEST(Lock, MayHandOutTicketsOrNest) {
  expectOutput(
      "const int own = atomic_inc(w); while (w[1] != own) {} out[0] += 1; atomic_inc(w + 1);",
      countInFirst);
  expectOutput("take(w + 1 + g % 3); take(w); out[0] += 1; atomic_xchg(w, 0); atomic_xchg(w + 1 + "
               "g % 3, 0);",
               countInFirst, "void take(volatile global int* p) { while (atomic_xchg(p, 1)) {} }");
}

TEST(Lock, InLocalMemoryMayBeTakenBetweenBarriersInALoop) {
  expectOutput(R"(
    flags[l] = 0;
    for (int round = 0; round < 3; ++round) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l % 3 == round) {
        while (atomic_cmpxchg(flags, 0, 1)) {}
        ((volatile local int*)flags)[1] += 1;
        atomic_xchg(flags, 0);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] = flags[1];)",
               [](size_t g) { return g < 256 ? 64 : 44; });
}

TEST(Wait, ForALaterWorkItemOfTheGroupEnds) {
  const auto itemsAfter = [](size_t g) { return int(std::min(g / 64 * 64 + 64, items) - g); };
  expectOutput(
      "if (l + 1 < size) while (!out[g + 1]) {} out[g] = l + 1 < size ? out[g + 1] + 1 : 1;",
      itemsAfter);
  expectOutput(R"(
    global int* plain = (global int*)out;
    if (l + 1 < size)
      while (!plain[g + 1])
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    plain[g] = l + 1 < size ? plain[g + 1] + 1 : 1;)",
               itemsAfter);
  expectOutput("if (l == 0) { while (!out[g + 1]) {} out[g] = 7; } else out[g] = 7;",
               [](size_t) { return 7; });
}

TEST(Wait, ForAnEarlierGroupEnds) {
  expectOutput(R"(
    const int group = get_group_id(0);
    if (l == 0 && group > 0)
      while (!w[group - 1]) {}
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[g] = group > 0 ? w[group - 1] : 0;
    if (l == size - 1)
      w[group] = out[g] + size;)",
               [](size_t g) { return int(g / 64 * 64); });
}

TEST(Wait, InAKernelWithoutGroupsEnds) {
  std::vector<int> out(5000);
  run(build(R"(kernel void k(volatile global int* out) {
    const size_t g = get_global_id(0);
    while (g > 0 && !out[g - 1]) {}
    out[g] = g + 1;
  })"),
      "k", {{out.size()}}, out);
  std::vector<int> expected(out.size());
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_EQ(out, expected);
}

TEST(SubGroup, MeetsAgainAfterSomeOfItHaveWaited) {
  expectOutput(R"(
    int seen = 0;
    if (get_sub_group_local_id() == 1 && l + 16 < size)
      while (!(seen = w[g + 15])) {}
    seen = sub_group_shuffle(seen, 1);
    w[g] = out[g] = seen + 1;)",
               [](size_t g) { return int((g < 256 ? 4 : 3) - g % 64 / 16); });
  expectOutput(R"(
    if (get_sub_group_local_id() == 0)
      while (atomic_xchg(w, 1)) {}
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    const int count = sub_group_reduce_add(1);
    if (get_sub_group_local_id() == 0) {
      out[0] += count;
      atomic_xchg(w, 0);
    })",
               countInFirst);
}

TEST(SubGroup, VotesTogetherBetweenWaitsOnOneWord) {
  expectOutput(R"(
    for (int round = 1; round <= 2; ++round) {
      atomic_max(w + g, round);
      while (atomic_add(w + (g - l + (l + 20) % size), 0) < round) {}
      out[g] += popcount(sub_group_ballot(1).x);
      if (w[499]) break;
    }
    atomic_max(w + g, 3);)",
               [](size_t g) { return g < 288 ? 32 : 24; });
}

TEST(SubGroup, FunctionUnderALockSeesTheLanesThatHoldIt) {
  std::vector<int> count(1);
  run(build(R"(kernel void k(volatile global int* count, global int* lock) {
    while (atomic_xchg(lock, 1)) {}
    *count += sub_group_non_uniform_reduce_add(1);
    atomic_xchg(lock, 0);
  })",
            "-cl-std=CL3.0"),
      "k", {{items}, {64}}, count, std::vector<int>(1));
  EXPECT_EQ(count[0], items);
}

TEST(Loop, ThatEndsByItselfKeepsItsLanes) {
  const TemporaryFolder folder;
  for (const char* loop :
       {"int old; do old = *p; while (atomic_cmpxchg(p, old, old * 3) != old);",
        "int old = *p, was; do old = atomic_cmpxchg(p, was = old, old * 3); while (old != was);",
        "int old = *p; while (!atomic_compare_exchange_weak((global atomic_int*)p, &old, old * 3)) "
        "{}",
        "for (int i = g; i < p[1]; ++i) if (!atomic_cmpxchg(p + i, 0, 1)) p[g] += i * i * i % "
        "7;"}) {
    const std::string source =
        "kernel void k(global int* p) { const int g = get_global_id(0); p[g] *= g;" +
        std::string(loop) + "}";
    const Outcome outcome =
        runCommand({lanewiseCommand, "explain", "-cl-std=CL3.0", folder.write("k.cl", source)});
    EXPECT_CONTAINS(outcome.output, "width");
    EXPECT_EQ(outcome.output.find("may wait"), std::string::npos) << loop;
  }
}

TEST(CompareExchange, WritesWhatItExpectedOnlyIfItFails) {
  const Program program = build(R"(
    kernel void itself(global int* x) { atomic_compare_exchange_strong((global atomic_int*)x, x, 5); }
    kernel void push(global atomic_int* head, global int* next) {
      const int node = get_global_id(0) + 1;
      while (!atomic_compare_exchange_weak(head, next + node, node)) {}
    })",
                                "-cl-std=CL3.0");
  std::vector<int> head{7};
  run(program, "itself", {{1}}, head);
  EXPECT_EQ(head[0], 5);
  std::vector<int> next(20001);
  head[0] = 0;
  run(program, "push", {{next.size() - 1}}, head, next);
  size_t length = 0;
  for (int node = head[0]; node != 0 && length < next.size(); node = next[node])
    ++length;
  EXPECT_EQ(length, next.size() - 1);
}

} // namespace
} // namespace lanewise::test
