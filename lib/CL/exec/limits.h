// The share of the machine that this process may use. Reading it loads no topology.
#pragma once

#include <sched.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <vector>

namespace lanewise::exec {

/// The operating system's numbers of some logical CPUs, in ascending order.
using CpuList = std::vector<unsigned>;

/// A set of CPUs, as the system takes it.
class CpuMask {
public:
  /// The affinity of a thread of this process, or of the caller for 0. Empty if it is not known.
  static CpuMask of(pid_t thread);
  /// Keeps a thread to these CPUs, as far as the system allows.
  void applyTo(pid_t thread) const;

  void add(unsigned cpu) { CPU_SET_S(cpu, sizeof sets_, sets_.data()); }
  void add(const CpuMask& other);
  CpuMask without(const CpuMask& other) const;
  unsigned count() const { return CPU_COUNT_S(sizeof sets_, sets_.data()); }
  CpuList list() const;

private:
  /// Room for the 8192 CPUs that Linux supports.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> sets_{};
};

struct Limits {
  /// The process's affinity mask.
  CpuList cpus;
  /// How many threads may compute at once: at least 1.
  unsigned threads = 1;
  uint64_t memoryBytes = 0;
};

/// The limits as they were at the process's first call. The child of a fork reads them again.
const Limits& limits();

struct CgroupLimits {
  /// The CPU quota, rounded up to whole CPUs.
  uint64_t cpus = std::numeric_limits<uint64_t>::max();
  uint64_t memoryBytes = std::numeric_limits<uint64_t>::max();
};

/// The tightest limits of this process's control groups and their ancestors, version 1 or 2.
/// `root` is the folder that holds proc/ and sys/.
CgroupLimits readCgroupLimits(const std::filesystem::path& root);

} // namespace lanewise::exec
