// Loops with several entries, traps and recursion.
#include "support/programs.h"

#include <algorithm>

namespace lanewise::test {
namespace {

TEST(Loop, WithThreeEntriesKeepsItsValues) {
  const std::string source = R"(
    kernel void k(global int* out, int a) {
      int x = get_global_id(0), t = x;
      if (x % 3 == a) goto second;
      if (x % 3 == 2) goto third;
      first: t += 2;
      second: if (x & 1 && ++t < 9) goto first;
      third: if (++t < 20) goto first;
      out[x] = t;
    })";
  std::vector<int> expected(100);
  for (int x = 0; x < 100; ++x) {
    int t = x;
    for (int at = x % 3; at < 3;) {
      t += at == 0 ? 2 : 0;
      const bool again = at == 1 ? (x & 1) != 0 && ++t < 9 : at == 2 && ++t < 20;
      at = again ? 0 : at + 1;
    }
    expected[x] = t;
  }
  for (const Program& program : {build(source), build(programFromModule(toSpirv(source)))}) {
    std::vector<int> out(100);
    run(program, "k", {{100}}, out, 1);
    EXPECT_EQ(out, expected);
  }
}

TEST(Loop, WithTwoEntriesMayHoldABarrier) {
  std::vector<int> out(64);
  run(build(R"(kernel void k(global int* out, int rounds) {
    local int sum;
    const int l = get_local_id(0);
    sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l & 1) goto meet;
    add: atomic_inc(&sum);
    meet: barrier(CLK_LOCAL_MEM_FENCE);
    out[l] += sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (--rounds) goto add;
  })"),
      "k", {{64}, {64}}, out, 3);
  EXPECT_EQ(out, std::vector<int>(64, 32 + 96 + 160));
}

TEST(Trap, InAFunctionThatStaysACallEndsItsWorkItem) {
  // Copies of the function would be too large a part of the kernel.
  const std::string source = R"(
    #define TEN(x) x x x x x x x x x x
    int f(volatile global int* p, int x) {
      if (x == 3) __builtin_trap();
      if (x == 5) __builtin_unreachable();
      TEN(TEN(TEN(x += *p;)))
      return x;
    }
    kernel void k(global int* out, global int* zero) {
      int x = get_global_id(0);
      out[get_global_id(0)] = 1;
      TEN(TEN(x = f(zero, x);))
      out[get_global_id(0)] = x + 10;
    })";
  for (const char* options : {"", "-cl-opt-disable"}) {
    std::vector<int> out(7);
    run(build(source, options), "k", {{7}}, out, std::vector<int>(1));
    EXPECT_EQ(out, (std::vector<int>{10, 11, 12, 1, 14, 1, 16})) << options;
  }
}

TEST(Recursion, ThatConstantsEndOrThatIsALoopRuns) {
  const std::string functions = R"(
    int twice(int x, const int slack) { return slack > 4 ? twice(x % 100, 1) : 2 * x; }
    int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    int odd(int x, int n);
    int even(int x, int n) { return n ? odd(x + 1, n - 1) * 2 : x; }
    int odd(int x, int n) { return n ? even(x, n - 1) + 1 : x; }
    int through(int x, int n) { return even(x, n); }
    int divisor(int a, int b) { return b ? divisor(b, a % b) : a; })";
  // The kernel's buffer starts as -1.
  for (const auto& [call, value] : {std::pair{"twice(*out + 108, 8)", 14},
                                    {"fibonacci(20)", 6765},
                                    {"through(*out, 3)", 6},
                                    {"divisor(*out + 85, *out + 37)", 12}})
    for (const char* options : {"", "-cl-opt-disable -g"})
      EXPECT_EQ(resultOf(build(functions + sourceGiving(call), options)), value) << call;
  EXPECT_CONTAINS(failureLog(programFromSource(functions + sourceGiving("fibonacci(*out)"))),
                  "'fibonacci' is recursive");
}

} // namespace
} // namespace lanewise::test
