// gdb and perf, each run on this program's own kernels.
#include "support/programs.h"

#include <unistd.h>

namespace lanewise::test {
namespace {

std::string thisProgram() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

TEST(Subject, ForGdb) {
  std::vector<int> values{5, 6, 7, 8};
  run(build("#line 1 \"triple.cl\"\n"
            "kernel void triple(global int* values, int extra) {\n"
            "  size_t item = get_global_id(0);\n"
            "  int tripled = values[item] * 3;\n"
            "  values[item] = tripled + extra;\n"
            "}\n",
            "-g -cl-opt-disable"),
      "triple", {{values.size()}}, values, 100);
  EXPECT_EQ(values[3], 124);
}

TEST(Subject, ForPerf) {
  std::vector<uint32_t> values(64, 1);
  run(build(R"(kernel void spin_for_perf(global uint* p) {
                 uint x = p[get_global_id(0)];
                 for (int i = 0; i < 20000000; ++i) x = x * x + 1;
                 p[get_global_id(0)] = x;
               })"),
      "spin_for_perf", {{values.size()}}, values);
  EXPECT_NE(values[0], 1U);
  std::printf("map=/tmp/perf-%d.map\n", getpid());
}

TEST(Gdb, StopsAtAKernelsLineAndShowsItsVariables) {
  const Outcome gdb =
      runCommand({"gdb", "-nx", "-batch", "-ex", "set breakpoint pending on", "-ex",
                  "break triple.cl:4 if item == 2", "-ex", "run", "-ex", "info locals", "-ex",
                  "info args", "--args", thisProgram(), "--gtest_filter=Subject.ForGdb"});
  for (const char* part : {", triple (values=", "triple.cl:4\n", "tripled = 21", "extra = 100"})
    EXPECT_CONTAINS(gdb.output + gdb.errors, part);
}

TEST(Perf, NamesAKernel) {
  const TemporaryFolder folder;
  const std::string samples = folder.path() / "perf.data";
  const Outcome record =
      runCommand({"env", "LANEWISE_PERF_MAP=1", "perf", "record", "-N", "-B", "-e", "cpu-clock:u",
                  "-o", samples, thisProgram(), "--gtest_filter=Subject.ForPerf"});
  ASSERT_EQ(record.status, 0) << record.errors;
  EXPECT_CONTAINS(runCommand({"perf", "report", "--stdio", "--sort=symbol", "-i", samples}).output,
                  "spin_for_perf");
  const std::string rest = record.output.substr(record.output.find("map=") + 4);
  EXPECT_TRUE(std::filesystem::remove(rest.substr(0, rest.find('\n'))));
}

} // namespace
} // namespace lanewise::test
