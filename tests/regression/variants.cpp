// Which variant of a kernel a launch runs. Only the children of this program call OpenCL.
#include "support/api.h"
#include "support/workers.h"

#include <algorithm>
#include <cstdio>

namespace lanewise::test {
namespace {

/// The sums are right only if all variants see the same variable.
constexpr const char* source = R"(
  global int increment;
  kernel void prepare() { increment = 1; }
  kernel void k(global int* out, global const int* in) {
    size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    out[i] += in[i] + increment + (get_num_groups(0) == 0);
  })";

/// A launch that has chosen its code, and doesn't start before finish().
class HeldLaunch {
public:
  HeldLaunch(const Kernel& kernel, size_t items, size_t group)
      : event_(enqueue(clEnqueueNDRangeKernel, {gate_.get()}, queue_.get(), kernel.get(), 1,
                       nullptr, &items, &group)) {}

  void finish() const {
    check(clSetUserEventStatus(gate_.get(), CL_COMPLETE));
    check(waitFor(event_));
  }

private:
  Queue queue_ = newQueue();
  Event gate_ = newUserEvent();
  Event event_;
};

class Variants : public testing::Test {
protected:
  static constexpr size_t items = 8192;

  void withKernel(const std::function<void()>& body) {
    inChild([&] {
      setenv("LANEWISE_TRACE", trace.c_str(), 1);
      const Program program = build(source, "-cl-std=CL3.0");
      run(program, "prepare", {{1}});
      kernel = kernelOf(program, "k");
      out = wrap(sums.data(), items * sizeof(int));
      in = wrap(zeros.data(), items * sizeof(int));
      setArgument(kernel, 0, out.get());
      setArgument(kernel, 1, in.get());
      body();
    });
  }

  /// Launches groups of a size, and returns the name of the variant that ran.
  std::string variantFor(size_t group) {
    launchAndWait(kernel, {{items}, {group}});
    ++launches;
    return traced(trace, "variant").back();
  }

  void awaitVariant(size_t group, const std::string& suffix = "") {
    const std::string name = "k." + std::to_string(group) + "x1x1" + suffix;
    EXPECT_TRUE(eventually([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      return variantFor(group) == name;
    })) << name;
  }

  PrivateInstallation installation;
  const std::string trace = installation.folder().path() / "trace.json";
  std::vector<int> sums = std::vector<int>(items);
  std::vector<int> zeros = sums;
  Kernel kernel;
  Memory out;
  Memory in;
  int launches = 0;
};

TEST_F(Variants, ForSeparateBuffersFollowAnInPlaceLaunch) {
  withKernel([&] {
    setArgument(kernel, 1, out.get());
    EXPECT_EQ(variantFor(64), "k.64x1x1.overlapping");
    setArgument(kernel, 1, in.get());
    awaitVariant(64);
    setArgument(kernel, 1, out.get());
    EXPECT_EQ(variantFor(64), "k.64x1x1.overlapping");
  });
}

TEST_F(Variants, AreEvictedAndMadeAgainWhileALaunchHoldsTheOldCode) {
  withKernel([&] {
    const HeldLaunch early(kernel, items, 256);
    const HeldLaunch late(kernel, items, 256);
    for (size_t smaller = 128; smaller >= 2; smaller /= 2)
      awaitVariant(smaller);
    EXPECT_EQ(variantFor(512), "k.256x1x1");
    awaitVariant(512);
    early.finish();
    EXPECT_NE(variantFor(256), "k.256x1x1");
    awaitVariant(256);
    late.finish();
    EXPECT_EQ(std::ranges::count(sums, launches + 2), items);
  });
}

TEST_F(Variants, ThatFailInTheBackgroundAreLogged) {
  const std::string log = installation.folder().path() / "log";
  setenv("LANEWISE_LOG", "1", 1);
  withKernel([&] {
    ASSERT_TRUE(std::freopen(log.c_str(), "w", stderr));
    variantFor(64);
    check(clUnloadPlatformCompiler(platform()));
    installation.replaceWorker("exit 1");
    variantFor(128);
    eventually([&] { return std::fflush(stderr) == 0 && contentsOf(log).ends_with('\n'); });
    EXPECT_CONTAINS(contentsOf(log), "variant k.128x1x1 failed in the background: can't compile");
    EXPECT_EQ(variantFor(128), "k.64x1x1");
    EXPECT_EQ(std::ranges::count(sums, launches), items);
  });
  unsetenv("LANEWISE_LOG");
}

} // namespace
} // namespace lanewise::test
