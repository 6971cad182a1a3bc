// The parts of the pool that the API can't reach on any one machine.
#include "CL/exec/affinity.h"
#include "CL/exec/job.h"
#include "CL/exec/limits.h"
#include "CL/exec/load.h"
#include "CL/exec/topology.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace lanewise::exec {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t unlimited = CgroupLimits().cpus;

using Files = std::initializer_list<std::pair<const char*, const char*>>;

/// The root of a machine's file system.
struct Machine {
  ~Machine() { fs::remove_all(root); }

  void write(const fs::path& folder, Files files) const {
    for (const auto& [name, text] : files) {
      fs::create_directories((root / folder / name).parent_path());
      std::ofstream(root / folder / name) << text << '\n';
    }
  }

  fs::path root = fs::temp_directory_path() / ("lanewise-machine-" + std::to_string(getpid()));
};

/// The CPU and memory limits on a machine that has these files.
std::pair<uint64_t, uint64_t> limitsWith(const char* groups, Files files) {
  const Machine machine;
  machine.write("proc/self", {{"cgroup", groups}});
  machine.write("sys/fs/cgroup", files);
  const CgroupLimits limits = readCgroupLimits(machine.root);
  return {limits.cpus, limits.memoryBytes};
}

TEST(Topology, HasTheNodesAndDataCachesOfTheUsableCpus) {
  const Machine machine;
  machine.write("sys/devices/system/node",
                {{"node0/cpulist", "0-1,4"}, {"node1/cpulist", "2-3,5-9"}, {"node2/cpulist", ""}});
  for (const char* cpu : {"1", "4", "5"})
    machine.write(std::string("sys/devices/system/cpu/cpu") + cpu + "/cache",
                  {{"index0/level", "1"},
                   {"index0/type", "Data"},
                   {"index0/shared_cpu_list", cpu},
                   {"index1/level", "2"},
                   {"index1/type", "Instruction"},
                   {"index1/shared_cpu_list", cpu},
                   {"index2/level", "3"},
                   {"index2/type", "Unified"},
                   {"index2/shared_cpu_list", "0-9"},
                   {"index2/size", "32768K"},
                   {"index2/coherency_line_size", "256"}});
  const Topology found = readTopology(machine.root, {1, 4, 5});
  using Sets = std::vector<CpuList>;
  EXPECT_EQ(found.domains,
            (std::array{Sets{{1, 4}, {5}}, Sets{}, Sets{{1, 4, 5}}, Sets{}, Sets{{1}, {4}, {5}}}));
  EXPECT_EQ(found.lastCacheBytes, 32U << 20);
  EXPECT_EQ(found.cacheLineBytes, 256U);
}

TEST(Cgroups, TheTightestAncestorCounts) {
  EXPECT_EQ(limitsWith("0::/jobs/a b", {{"jobs/a b/cpu.max", "max 100000"},
                                        {"jobs/cpu.max", "250000 100000"},
                                        {"jobs/a b/memory.max", "4096"},
                                        {"jobs/memory.max", "8192"},
                                        {"memory.max", "max"}}),
            std::pair(3UL, 4096UL));
}

TEST(Cgroups, AContainerMayShowItsVersion1GroupAsTheRoot) {
  EXPECT_EQ(limitsWith("5:cpuset:/x\n4:memory:/docker/1\n2:cpu,cpuacct:/docker/1",
                       {{"cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                        {"cpu,cpuacct/cpu.cfs_period_us", "100000"},
                        {"memory/memory.limit_in_bytes", "1048576"}}),
            std::pair(1UL, 1048576UL));
}

TEST(Cgroups, NoLimitAndNonsenseLimitNothing) {
  EXPECT_EQ(limitsWith("1:cpu:/\n0::/\nnonsense", {{"cpu/cpu.cfs_quota_us", "-1"},
                                                   {"cpu/cpu.cfs_period_us", "100000"},
                                                   {"cpu.max", "5 0"},
                                                   {"memory.max", ""}}),
            std::pair(unlimited, unlimited));
}

struct Chunks {
  mutable std::mutex mutex;
  mutable std::vector<std::pair<uint64_t, uint64_t>> ranges;

  static void add(const void* self, void*, uint64_t first, uint64_t last) {
    const std::lock_guard lock(static_cast<const Chunks*>(self)->mutex);
    static_cast<const Chunks*>(self)->ranges.emplace_back(first, last);
  }
};

TEST(Jobs, CoverEveryIterationOnceWhoeverComes) {
  for (const uint64_t iterations : {7UL, 1000UL, (1UL << 31) - 1, (1UL << 32) + 5, UINT64_MAX})
    for (const unsigned threads : {1, 3, 7}) {
      Chunks chunks;
      const Loop loop{Chunks::add, &chunks, iterations};
      std::vector<Job::Seat> seats(7);
      Job job(loop, seats);
      Seating seating({0, 1, 2});
      {
        std::vector<std::jthread> running(threads);
        for (std::jthread& thread : running)
          thread = std::jthread([&job, &seat = seating.take(job, 2)] { job.work(seat, nullptr); });
      }
      std::ranges::sort(chunks.ranges);
      uint64_t covered = 0;
      for (const auto& [first, last] : chunks.ranges) {
        ASSERT_EQ(first, covered);
        ASSERT_GT(last, first);
        covered = last;
      }
      EXPECT_EQ(covered, iterations);
    }
}

using Seats = std::map<unsigned, size_t>;

/// The seat of each CPU's first thread, in a job that threads join from these CPUs in this order.
Seats seatsOf(Seating& seating, const std::vector<unsigned>& arrivals) {
  const Loop loop{nullptr, nullptr, 1000};
  std::vector<Job::Seat> seats(arrivals.size());
  Job job(loop, seats);
  Seats result;
  for (const unsigned cpu : arrivals)
    result.emplace(cpu, &seating.take(job, cpu) - seats.data());
  EXPECT_TRUE(std::ranges::all_of(seats, &Job::Seat::taken));
  return result;
}

TEST(Seats, FollowTheOrderOfTheCpus) {
  Seating seating({2, 3, 8, 9});
  EXPECT_EQ(seatsOf(seating, {9, 2, 8, 3}), (Seats{{2, 0}, {3, 1}, {8, 2}, {9, 3}}));
}

TEST(Seats, StayWithTheirCpusWhoeverComesFirst) {
  Seating seating({0, 1, 2, 3, 4, 5, 6, 7});
  // All three would like seat 0, and launches of another size come in between.
  std::vector<unsigned> arrivals{0, 3, 6};
  const Seats three = seatsOf(seating, arrivals);
  const Seats two = seatsOf(seating, {6, 0});
  while (std::ranges::next_permutation(arrivals).found) {
    EXPECT_EQ(seatsOf(seating, arrivals), three);
    EXPECT_EQ(seatsOf(seating, {0, 6}), two);
  }
}

TEST(Seats, AreNotUpsetBySharedOrUnknownCpus) {
  Seating seating({0, 1});
  seatsOf(seating, {0, 0});
  seatsOf(seating, {77, Occupancy::nowhere});
  EXPECT_EQ(seatsOf(seating, {0, 1}), (Seats{{0, 0}, {1, 1}}));
}

TEST(Occupancy, GivesEachCpuToItsFirstTenant) {
  Occupancy occupancy({1, 4, 2000});
  Occupancy::Tenant first;
  Occupancy::Tenant second;
  EXPECT_TRUE(occupancy.claim(first, 4));
  EXPECT_TRUE(occupancy.claim(second, 1));
  EXPECT_FALSE(occupancy.claim(second, 4));
  EXPECT_EQ(occupancy.tenantOf(4), &first);
  EXPECT_EQ(occupancy.taken(Occupancy::nowhere).list(), CpuList{4});
  EXPECT_TRUE(occupancy.claim(first, 2000));
  EXPECT_TRUE(occupancy.claim(second, 4));
  EXPECT_EQ(occupancy.taken(1).list(), (CpuList{1, 4, 2000}));
  occupancy.release(first);
  EXPECT_TRUE(occupancy.claim(second, 5000));
  EXPECT_EQ(occupancy.taken(Occupancy::nowhere).count(), 0U);
}

TEST(Load, IsReadFromTheFourthField) {
  const Machine machine;
  machine.write("proc", {{"loadavg", "0.52 10.58 0.59 37/131 28426"}, {"odd", "/ none"}});
  EXPECT_EQ(runnableThreads((machine.root / "proc/loadavg").c_str()), 37U);
  for (const char* bad : {"proc/odd", "proc/missing", "proc"})
    EXPECT_EQ(runnableThreads((machine.root / bad).c_str()), 0U) << bad;
}

TEST(Load, IsFullWhileOthersHaveAThreadForEveryCpu) {
  Load load(4);
  Nanoseconds time{};
  auto isFullAfter = [&](int milliseconds, unsigned runnable) {
    for (; milliseconds > 0; --milliseconds) {
      time += std::chrono::milliseconds(1);
      if (load.wantsCount(time))
        load.note(runnable, 4);
    }
    return load.isFull();
  };
  EXPECT_FALSE(isFullAfter(1000, 7));
  EXPECT_FALSE(isFullAfter(4, 9));
  EXPECT_TRUE(isFullAfter(1000, 8));
  EXPECT_TRUE(isFullAfter(4, 5));
  EXPECT_FALSE(isFullAfter(1000, 0));
}

CpuMask maskOf(const CpuList& cpus) {
  CpuMask mask;
  for (const unsigned cpu : cpus)
    mask.add(cpu);
  return mask;
}

TEST(Affinity, SteeringMovesAThreadAndLeavesItsMask) {
  const CpuList& all = limits().cpus;
  std::jthread([&] {
    Affinity affinity;
    affinity.attach();
    for (const unsigned cpu : all) {
      // The scheduler may move the thread again at any moment, but hardly every time.
      bool arrived = false;
      for (int attempt = 0; attempt < 1000 && !arrived; ++attempt) {
        affinity.steer(maskOf(all).without(maskOf({cpu})));
        arrived = std::cmp_equal(sched_getcpu(), cpu);
      }
      EXPECT_TRUE(arrived) << cpu;
      EXPECT_EQ(CpuMask::of(0).list(), all);
    }
  }).join();
}

TEST(Affinity, SteeringKeepsToAMaskFromOutsideAndStillWakes) {
  const CpuList one{limits().cpus.back()};
  std::jthread([&] {
    Affinity affinity;
    affinity.attach();
    maskOf(one).applyTo(0);
    Flag alarm;
    affinity.steer(maskOf(one), &alarm);
    EXPECT_TRUE(alarm.isSet());
    EXPECT_EQ(CpuMask::of(0).list(), one);
    alarm.reset();
    const auto frozen = affinity.freeze();
    affinity.steer({}, &alarm);
    EXPECT_TRUE(alarm.isSet());
  }).join();
}

TEST(Affinity, APinnedThreadLeavesHomeOnlyForASubDeviceWithoutIt) {
  const CpuList& all = limits().cpus;
  std::jthread([&] {
    Affinity affinity(all.front());
    affinity.attach();
    EXPECT_EQ(CpuMask::of(0).list(), CpuList{all.front()});
    affinity.bind({all.back()});
    EXPECT_EQ(CpuMask::of(0).list(), CpuList{all.back()});
    for (const CpuList& cpus : {all, CpuList()}) {
      affinity.bind(cpus);
      EXPECT_EQ(CpuMask::of(0).list(), CpuList{all.front()});
    }
  }).join();
}

} // namespace
} // namespace lanewise::exec
