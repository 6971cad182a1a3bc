// Which variant of a kernel a launch runs. Only the children of this program call OpenCL.
#include "support/api.h"
#include "support/workers.h"

#include <algorithm>
#include <csignal>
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
    // A launch takes long enough to earn its code soon, even if no CPU is idle.
    for (int turn = 0; turn < 300; ++turn)
      ((global volatile const int*)in)[i];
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
  static constexpr size_t items = 15120;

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
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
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
    EXPECT_EQ(variantFor(48), "k.48x1x1.overlapping");
    setArgument(kernel, 1, in.get());
    awaitVariant(48);
    setArgument(kernel, 1, out.get());
    EXPECT_EQ(variantFor(48), "k.48x1x1.overlapping");
  });
}

TEST_F(Variants, AreEvictedAndFoundAgainWhileALaunchHoldsTheOldCode) {
  withKernel([&] {
    const HeldLaunch early(kernel, items, 240);
    const HeldLaunch late(kernel, items, 240);
    for (size_t group = 3; group <= 30; ++group)
      if (items % group == 0)
        awaitVariant(group);
    early.finish();
    awaitVariant(240);
    late.finish();
    EXPECT_EQ(std::ranges::count(sums, launches + 2), items);
  });
}

TEST_F(Variants, ForManyShapesStartOnQuickCode) {
  withKernel([&] {
    for (const size_t group : {8, 12, 16})
      EXPECT_EQ(variantFor(group), "k." + std::to_string(group) + "x1x1");
    variantFor(20);
    awaitVariant(20);
    const std::vector<pid_t> workers = installation.runningWorkers();
    for (const pid_t worker : workers)
      kill(worker, SIGSTOP);
    EXPECT_EQ(variantFor(24), "k.0x0x0.overlapping");
    EXPECT_EQ(traced(trace, "choice").back(), "stands in");
    for (const pid_t worker : workers)
      kill(worker, SIGCONT);
    awaitVariant(24);
    EXPECT_EQ(std::ranges::count(sums, launches), items);
  });
}

TEST_F(Variants, ThatFailInTheBackgroundAreLogged) {
  const std::string log = installation.folder().path() / "log";
  setenv("LANEWISE_LOG", "1", 1);
  withKernel([&] {
    ASSERT_TRUE(std::freopen(log.c_str(), "w", stderr));
    for (const size_t group : {8, 12, 16, 20})
      variantFor(group);
    awaitVariant(20);
    eventually([&] {
      check(clUnloadPlatformCompiler(platform()));
      return installation.runningWorkers().empty();
    });
    installation.replaceWorker("exit 1");
    EXPECT_TRUE(eventually([&] {
      variantFor(120);
      std::fflush(stderr);
      return contentsOf(log).find("k.120x1x1 failed in the background: can't compile") !=
             std::string::npos;
    }));
    EXPECT_EQ(variantFor(120), "k.0x0x0.overlapping");
    EXPECT_EQ(std::ranges::count(sums, launches), items);
  });
  unsetenv("LANEWISE_LOG");
}

} // namespace
} // namespace lanewise::test
