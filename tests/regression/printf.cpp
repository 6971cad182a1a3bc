// printf in kernels.
#include "support/api.h"
#include "support/programs.h"

#include <algorithm>
#include <set>
#include <sstream>
#include <thread>

#include <fcntl.h>

namespace lanewise::test {
namespace {

std::string outputOf(const Program& program, size_t items, std::vector<int>& values) {
  testing::internal::CaptureStdout();
  run(program, "k", {{items}}, values);
  return testing::internal::GetCapturedStdout();
}

/// What printf gives for each list of arguments, with `result` the sum of what the calls return.
void expectOutputs(const std::vector<std::pair<std::string, std::string>>& cases, int result) {
  std::string source =
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global int* out) {";
  std::string expected;
  for (const auto& [arguments, text] : cases) {
    source += "*out += printf(" + arguments + "); printf(\"\\n\");\n";
    expected += text + "\n";
  }
  for (const char* options : {"-w", "-w -cl-opt-disable"}) {
    std::vector<int> sum(1);
    EXPECT_EQ(outputOf(build(source + "}", options), 1, sum), expected);
    EXPECT_EQ(sum[0], result);
  }
}

TEST(Printf, HasEveryConversion) {
  expectOutputs(
      {{R"("%d|%5i|%-5u|%+05d|100%%", -1, 2, 3, 4)", "-1|    2|3    |+0004|100%"},
       {R"("%#x %X %#o %.4d", -1, 255, 8, 5)", "0xffffffff FF 010 0005"},
       {R"("%hhd %hu %ld %lu", 255, -1, LONG_MIN, ULONG_MAX)",
        "-1 65535 -9223372036854775808 18446744073709551615"},
       {R"("%.2f %e %G %a %f", 1.5f, 1e100, 1e-10, 0.5f, (half)0.25f)",
        "1.50 1.000000e+100 1E-10 0x1p-1 0.250000"},
       {R"("%f %F %f", INFINITY, -INFINITY, NAN)", "inf -INF nan"},
       {R"("%c%3c|%.2s|%6s|%*d", 'a', 'b', "cde", "é", 3, 7)", "a  b|cd|    é|  7"},
       {R"("%p", (global void*)0x1230)", "0x1230"},
       {R"("%v2hhd %#v3hx", (char2)(-1, 2), (ushort3)(1, 65535, 3))", "-1,2 0x1,0xffff,0x3"},
       {R"("%.1v4hlf %v2lg %v2hg", (float4)(1, 2, 3, 4), (double2)(5, 6), (half2)(7, 8))",
        "1.0,2.0,3.0,4.0 5,6 7,8"},
       {R"("%v16ld", (long16)(-9))", "-9,-9,-9,-9,-9,-9,-9,-9,-9,-9,-9,-9,-9,-9,-9,-9"}},
      0);
}

TEST(Printf, CopiesAConversionThatDoesNotFitItsArgument) {
  expectOutputs({{R"("%s %d", 5, 6)", "%s 6"},
                 {R"("%d %d", 1)", "1 %d"},
                 {R"("%n", out)", "%n"},
                 {R"("%v4hld", (int2)1)", "%v4hld"},
                 {R"("50%")", "50%"}},
                -5);
}

TEST(Printf, RunsOnceForEachWorkItemThatReachesIt) {
  std::vector<int> values(20000);
  std::multiset<std::string> expected;
  for (size_t i = 0; i < values.size(); i += 1 + i % 37) {
    values[i] = int(i) + 1;
    expected.insert("item " + std::to_string(i + 1));
  }
  std::istringstream output(outputOf(build(R"(
    void report(int value) { printf("item %d\n", value); }
    kernel void k(global int* p) { if (p[get_global_id(0)]) report(p[get_global_id(0)]); })"),
                                     values.size(), values));
  std::multiset<std::string> lines;
  for (std::string line; std::getline(output, line);)
    lines.insert(line);
  EXPECT_EQ(lines, expected);
}

TEST(Printf, KeepsAllOfMoreThanTheBufferHolds) {
  const auto limit = query<size_t>(clGetDeviceInfo, device(), CL_DEVICE_PRINTF_BUFFER_SIZE);
  std::vector<int> results(limit / 1000 + 500, 1);
  const Program program =
      build(R"(kernel void k(global int* p) { p[get_global_id(0)] = printf("%1000d", 1); })");
  EXPECT_EQ(outputOf(program, results.size(), results).size(), 1000 * results.size());
  EXPECT_EQ(results, std::vector<int>(results.size()));
  EXPECT_EQ(outputOf(build(sourceGiving(R"(printf("%99999999999d", 1))"), "-w"), 1, results).size(),
            limit);
}

TEST(Printf, WaitsForAFullPipeThatDoesNotBlock) {
  const Program program = build(sourceGiving(R"(printf("%1000000d", 1))"));
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  std::fflush(stdout);
  const int original = dup(STDOUT_FILENO);
  dup2(ends[1], STDOUT_FILENO);
  close(ends[1]);
  size_t received = 0;
  std::thread reader([&] {
    std::array<char, 512> part{};
    for (ssize_t count = 0; (count = read(ends[0], part.data(), part.size())) > 0;)
      received += count;
  });
  const int result = resultOf(program);
  dup2(original, STDOUT_FILENO);
  reader.join();
  close(original);
  close(ends[0]);
  EXPECT_EQ(result, 0);
  EXPECT_EQ(received, 1000000U);
}

TEST(Printf, TakesAFormatInGlobalMemoryFromSpirv) {
  const std::string assembly =
      replaced(Elementwise{"%i32", "%i32", R"(%text = OpBitcast %bytes %as
                                     %r0 = OpExtInst %i32 %std printf %text %rowLength)",
                           1, "", "%bytes = OpTypePointer CrossWorkgroup %i8"}
                   .assembly(),
               "%std =", "OpExtension \"SPV_EXT_relaxed_printf_string_address_space\"\n%std =");
  const std::vector<char> format{'<', '%', 'l', 'u', '>', 0, 0, 0};
  std::vector<int> result(1, 9);
  const Program program = build(programFromModule(assemble(assembly)));
  testing::internal::CaptureStdout();
  run(program, "k", {{1}}, format, format, result);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "<1>");
  EXPECT_EQ(result[0], 0);
}

} // namespace
} // namespace lanewise::test
