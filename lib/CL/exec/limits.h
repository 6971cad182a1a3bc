// The share of the machine that this process may use. Reading it loads no topology.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <vector>

namespace lanewise::exec {

/// The operating system's numbers of some logical CPUs, in ascending order.
using CpuList = std::vector<unsigned>;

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

/// Keeps the calling thread to these CPUs, as far as the system allows.
void bindThread(const CpuList& cpus);

} // namespace lanewise::exec
