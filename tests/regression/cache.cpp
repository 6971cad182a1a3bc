// The disk cache. Only the children of this program call OpenCL, so each starts afresh.
#include "support/api.h"
#include "support/workers.h"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <fstream>

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
protected:
  enum class Expect : uint8_t { Hit, Miss };

  /// Builds and runs a program in a new process.
  void expectRun(
      Expect outcome, int result, const std::string& source, const std::string& options = "",
      const std::function<void()>& prepare = [] {}) const {
    ASSERT_TRUE(eventually([&] { return installation.runningWorkers().empty(); }));
    inChild([&] {
      prepare();
      EXPECT_EQ(resultOf(build(source, options)), result);
      EXPECT_EQ(installation.runningWorkers().empty(), outcome == Expect::Hit) << source << options;
    });
  }

  static std::function<void()> setting(const char* name, const char* value) {
    return [=] { setenv(name, value, 1); };
  }

  using enum Expect;
  PrivateInstallation installation;
  const std::string seven = sourceGiving("7");
};

TEST_F(Cache, WhenWarmNeedsNoWorkerAndKeepsTheLog) {
  const std::string source = "#warning careful\n" + seven;
  auto probeAndReadLog = [&] {
    queryArray<const char*>(clGetDeviceInfo, device(), CL_DEVICE_SPIRV_EXTENSIONS_KHR);
    EXPECT_CONTAINS(buildLog(build(source)), "careful");
  };
  expectRun(Miss, 7, source, "", probeAndReadLog);
  expectRun(Hit, 7, source, "", probeAndReadLog);
  EXPECT_EQ(fs::status(installation.cache()).permissions(), fs::perms::owner_all);
}

TEST_F(Cache, IsKeyedOnOptionsCpuFeaturesAndToolchain) {
  const std::string source = sourceGiving("N");
  expectRun(Miss, 1, source, "-DN=1");
  expectRun(Miss, 2, source, "-DN=2");
  expectRun(Miss, 1, source, "-DN=1", setting("LANEWISE_CPU", "x86-64"));
  expectRun(Miss, 1, source, "-DN=1", setting("LANEWISE_DISABLE", "cl_khr_fp16"));
  expectRun(Hit, 1, source, "-DN=1");
  installation.restoreWorker();
  expectRun(Miss, 1, source, "-DN=1");
}

TEST_F(Cache, NoticesAHeaderThatChangesOrIsShadowed) {
  const TemporaryFolder& folder = installation.folder();
  const std::string source = "#include <n.h>\n" + sourceGiving("N");
  const std::string options = "-I first -I second";
  auto enter = [&](const char* name) {
    return [&, name] { fs::current_path(folder.path() / name); };
  };
  const std::string header = folder.write("a/second/n.h", "#define N 1");
  const auto written = fs::last_write_time(header);
  expectRun(Miss, 1, source, options, enter("a"));
  expectRun(Hit, 1, source, options, enter("a"));
  fs::last_write_time(folder.write("a/second/n.h", "#define N 2"), written);
  expectRun(Miss, 2, source, options, enter("a"));
  folder.write("a/first/n.h", "#define N 3");
  expectRun(Miss, 3, source, options, enter("a"));
  folder.write("b/first/n.h", "#define N 4");
  expectRun(Miss, 4, source, options, enter("b"));
}

TEST_F(Cache, DoesNotKeepAProgramThatReadsTheClock) {
  for (int repeat = 0; repeat < 2; ++repeat)
    expectRun(Miss, 9, sourceGiving("sizeof __TIME__"));
}

TEST_F(Cache, TreatsADamagedEntryAsAMissAndRepairsIt) {
  expectRun(Miss, 7, seven);
  const auto entries = installation.cacheEntries();
  ASSERT_EQ(entries.size(), 2U);
  fs::resize_file(entries[0], fs::file_size(entries[0]) / 2);
  std::fstream(entries[1]).seekp(fs::file_size(entries[1]) / 2) << "damage";
  expectRun(Miss, 7, seven);
  expectRun(Hit, 7, seven);
}

TEST_F(Cache, IsNotUsedIfOthersCanWriteToIt) {
  expectRun(Miss, 7, seven);
  fs::permissions(installation.cache(), fs::perms::others_write, fs::perm_options::add);
  expectRun(Miss, 7, seven);
  expectRun(Miss, 8, sourceGiving("8"));
  EXPECT_EQ(installation.cacheEntries().size(), 2U);
}

TEST_F(Cache, ThatCannotBeWrittenIsJustAMiss) {
  expectRun(Miss, 7, seven, "", setting("LANEWISE_CACHE_MB", "0"));
  expectRun(Miss, 7, seven, "", setting("XDG_CACHE_HOME", "/proc/read-only"));
  expectRun(Miss, 7, seven, "", [] {
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
  });
  expectRun(Miss, 7, seven, "", [] {
    const rlimit fileSize{100, 100};
    setrlimit(RLIMIT_FSIZE, &fileSize);
  });
  EXPECT_TRUE(installation.cacheEntries().empty());
}

TEST_F(Cache, MayBeFilledBySixteenProcessesAtOnce) {
  auto runAll = [] {
    for (int value = 0; value < 2; ++value)
      EXPECT_EQ(resultOf(build(sourceGiving(std::to_string(value)))), value);
  };
  std::array<pid_t, 16> children{};
  std::ranges::generate(children, [&] { return startChild(runAll); });
  std::ranges::for_each(children, finishChild);
  EXPECT_EQ(installation.cacheEntries().size(), 4U);
  expectRun(Hit, 0, sourceGiving("0"), "", runAll);
}

TEST_F(Cache, GetsAFasterVariantWithoutALaunchWaitingForIt) {
  inChild([&] {
    const std::string trace = installation.folder().path() / "trace.json";
    setenv("LANEWISE_TRACE", trace.c_str(), 1);
    const Program program = build("kernel void k(global int* p) { p[get_global_id(0)] += 1; }");
    std::vector<int> values(1 << 16);
    run(program, "k", {{1}}, values);
    const pid_t worker = installation.runningWorkers().at(0);
    kill(worker, SIGSTOP);
    run(program, "k", {{values.size()}}, values);
    const std::vector<std::string> early = traced(trace, "variant");
    EXPECT_EQ(early, std::vector(2, early.at(0)));
    kill(worker, SIGCONT);
    int launches = 1;
    EXPECT_TRUE(eventually([&] {
      run(program, "k", {{values.size()}}, values);
      ++launches;
      return traced(trace, "variant").back() != early[0];
    }));
    EXPECT_GE(installation.cacheEntries().size(), 3U);
    EXPECT_EQ(std::ranges::count(values, launches), std::ssize(values) - 1);
  });
}

} // namespace
} // namespace lanewise::test
