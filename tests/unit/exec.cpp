// The parts of the pool that the API can't reach on any one machine.
#include "CL/exec/job.h"
#include "CL/exec/limits.h"
#include "CL/exec/topology.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <thread>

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
      {
        std::vector<std::jthread> running(threads);
        for (std::jthread& thread : running)
          thread = std::jthread([&job, &seat = job.takeSeat(2)] { job.work(seat, nullptr); });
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

} // namespace
} // namespace lanewise::exec
