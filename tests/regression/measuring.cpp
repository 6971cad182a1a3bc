// How running time changes a kernel's code, and never its results. No test here depends on which
// form is faster. Only the children of this program call OpenCL.
#include "support/api.h"
#include "support/workers.h"

#include <algorithm>
#include <csignal>
#include <numeric>
#include <random>
#include <set>

namespace lanewise::test {
namespace {

/// Lanes gain about as much here as their scatters cost, so there is a cheap rival.
constexpr const char* closeCall = R"(
  kernel void k(global uint* out, global const uint* in) {
    uint i = get_global_id(0);
    out[in[i]] += i * i + 1;
  })";

class Measuring : public testing::Test {
protected:
  void inTracedChild(const std::function<void()>& body) {
    std::filesystem::remove(trace);
    inChild([&] {
      setenv("LANEWISE_TRACE", trace.c_str(), 1);
      body();
    });
  }

  /// Launches `closeCall` until `isDone`, and checks that each work-item ran once each time.
  void repeatCloseCall(const std::function<bool(unsigned launches)>& isDone) {
    std::vector<cl_uint> places(1 << 20);
    std::iota(places.rbegin(), places.rend(), 0);
    std::vector<cl_uint> sums(places.size());
    const Program program = build(closeCall);
    unsigned launches = 0;
    bool isOver = false;
    EXPECT_TRUE(eventually([&] {
      if (!isOver)
        run(program, "k", {{places.size()}}, sums, places);
      return isOver = isOver || isDone(++launches);
    }));
    for (cl_uint i = 0; i < places.size(); ++i)
      ASSERT_EQ(sums[places[i]], launches * (i * i + 1)) << i;
  }

  bool isCached(std::string_view text) const {
    return std::ranges::any_of(installation.cacheEntries(), [&](const auto& entry) {
      return contentsOf(entry).find(text) != std::string::npos;
    });
  }

  std::string last(const std::string& key) const { return traced(trace, key).back(); }

  PrivateInstallation installation;
  const std::string trace = installation.folder().path() / "trace.json";
};

TEST_F(Measuring, RunsRivalsOnTilesOfRealLaunchesAndKeepsTheResult) {
  inTracedChild([&] {
    repeatCloseCall([&](unsigned) { return last("choice").starts_with("measured: (width"); });
    EXPECT_FALSE(traced(trace, "challenger").empty());
    // The verdict is saved in the background.
    EXPECT_TRUE(eventually([&] { return isCached("measured: "); }));
  });
  inTracedChild([&] {
    repeatCloseCall([](unsigned) { return true; });
    EXPECT_CONTAINS(last("choice"), "measured: (width");
  });
}

TEST_F(Measuring, CanBeTurnedOff) {
  setenv("LANEWISE_MEASURE", "0", 1);
  inTracedChild([&] {
    repeatCloseCall([](unsigned launches) { return launches == 100; });
    EXPECT_EQ(traced(trace, "choice"), std::vector<std::string>(100, "estimated"));
    EXPECT_EQ(installation.cacheEntries().size(), 2U);
  });
  unsetenv("LANEWISE_MEASURE");
}

/// A kernel that is too large to wait for, and that first dawdles for as long as it is told.
std::string largeKernel() {
  std::string steps;
  for (unsigned step = 0; step < 600; ++step)
    steps += "x = x * 5 + (x >> " + std::to_string(1 + step % 20) + ");";
  return "kernel void k(global uint* out, uint delay) {"
         "  uint x = get_global_id(0), y = x;"
         "  for (uint i = 0; i < delay; ++i) y = y * y + i;" +
         steps + "  out[get_global_id(0)] += x; out[get_global_size(0) + get_global_id(0)] = y; }";
}

cl_uint largeKernelOf(cl_uint x) {
  for (unsigned step = 0; step < 600; ++step)
    x = x * 5 + (x >> (1 + step % 20));
  return x;
}

TEST_F(Measuring, StartsALargeKernelOnQuickCodeAndChangesInMidLaunch) {
  inTracedChild([&] {
    constexpr size_t items = 4096;
    // Each try is a new program, and lasts longer, until one outlasts the compiler.
    for (cl_uint delay = 1 << 17; traced(trace, "first form").empty(); delay *= 2) {
      ASSERT_NE(delay, 1 << 26);
      std::vector<cl_uint> out(2 * items);
      run(build(largeKernel() + "kernel void unique" + std::to_string(delay) + "() {}"), "k",
          {{items}}, out, delay);
      for (cl_uint i = 0; i < items; ++i)
        ASSERT_EQ(out[i], largeKernelOf(i)) << i;
    }
    EXPECT_CONTAINS(last("first form"), "quickest to compile");
    EXPECT_EQ(last("variant"), "k.256x1x1");
  });
}

TEST_F(Measuring, CompilesAnotherKernelWhileALaunchWaits) {
  setenv("LANEWISE_THREADS", "2", 1);
  inChild([&] {
    const Program program = build("kernel void first(global int* p) { p[get_global_id(0)] = 1; }"
                                  "kernel void second(global int* p) { p[get_global_id(0)] = 2; }");
    const Kernel second = kernelOf(program, "second");
    // Whichever job gets this worker stands still, and the other gets a new one.
    const pid_t worker = installation.runningWorkers().at(0);
    kill(worker, SIGSTOP);
    std::vector<int> values(1 << 16);
    std::thread launcher([&] { run(program, "first", {{values.size()}}, values); });
    EXPECT_TRUE(eventually([&] { return installation.runningWorkers().size() == 2; }));
    kill(worker, SIGCONT);
    launcher.join();
    EXPECT_TRUE(eventually([&] { return isCached("second.256x1x1"); }));
  });
  unsetenv("LANEWISE_THREADS");
}

TEST_F(Measuring, LeavesSumsWithTheSameBitsInEveryForm) {
  constexpr size_t rows = 64;
  constexpr int length = 203;
  std::vector<float> in(rows * length);
  std::mt19937 random;
  std::ranges::generate(in, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  const std::string source = R"(
      kernel void k(global float* out, global const float* in, int n) {
        global const float* row = in + get_global_id(0) * n;
        float forwards = 0, hinted = 0;
        double backwards = 0;
        for (int i = 0; i < n; ++i) forwards += row[i] * in[i];
        for (int i = n - 1; i >= 0; --i) backwards -= row[i] * (double)row[i];
        #pragma clang loop vectorize(enable)
        for (int i = 0; i < n; ++i) hinted += row[i];
        vstore3((float3)(forwards, backwards, hinted), get_global_id(0), out);
      })";
  for (const char* options : {"", "-cl-fast-relaxed-math"}) {
    std::set<std::string> results;
    for (const char* form : {"quick", "width=1", "along=x", "general", "serial", "width=4"}) {
      inChild([&] {
        setenv("LANEWISE_FORM", form, 1);
        std::vector<float> out(3 * rows);
        run(build(source, options), "k", {{rows}}, out, in, length);
        const float* last = &in[(rows - 1) * length];
        EXPECT_NEAR(out[3 * rows - 3], std::inner_product(last, last + length, in.data(), 0.0),
                    1e-4);
        EXPECT_NEAR(out[3 * rows - 2], -std::inner_product(last, last + length, last, 0.0), 1e-4);
        // Without fast math, no hint changes the order.
        EXPECT_NEAR(out.back(), std::accumulate(last, last + length, 0.0F), *options ? 1e-4 : 0);
        installation.folder().write(
            "sums", {reinterpret_cast<char*>(out.data()), out.size() * sizeof(float)});
      });
      results.insert(contentsOf(installation.folder().path() / "sums"));
    }
    EXPECT_EQ(results.size(), 1U) << options;
  }
}

TEST_F(Measuring, FindsTheCodeOfASourceBuildForItsSavedBinary) {
  const std::string file = installation.folder().path() / "saved.bin";
  std::vector<cl_uint> places{1, 0};
  inChild([&] {
    const Program program = build(closeCall, "-DUNUSED");
    installation.folder().write("saved.bin", binaryOf(program));
    run(program, "k", {{2}}, std::vector<cl_uint>(2), places);
  });
  const size_t entries = installation.cacheEntries().size();
  for (const char* options : {"", "-DUNUSED"}) {
    inChild([&] {
      std::vector<cl_uint> sums(2);
      run(build(programFromBinary(contentsOf(file)), options), "k", {{2}}, sums, places);
      EXPECT_EQ(sums, (std::vector<cl_uint>{2, 1}));
      EXPECT_EQ(installation.cacheEntries().size(), entries);
    });
  }
}

} // namespace
} // namespace lanewise::test
