// The caches and memory nodes of the CPUs that this process may use.
#pragma once

#include "CL/exec/limits.h"

#include <array>

namespace lanewise::exec {

/// The things that CPUs can share, from the widest to the narrowest.
enum class Domain { Numa, L4, L3, L2, L1 };
inline constexpr size_t domainCount = 5;

struct Topology {
  /// For each Domain, the sets of CPUs that share one. Empty where the machine has none.
  std::array<std::vector<CpuList>, domainCount> domains;
  uint64_t lastCacheBytes = 0;
  unsigned cacheLineBytes = 0;
  /// 0 if the system doesn't tell.
  unsigned megahertz = 0;
};

/// What the file system under `root` says of the CPUs in `usable`, which is sorted.
Topology readTopology(const std::filesystem::path& root, const CpuList& usable);

/// Reads this machine's at the first call.
const Topology& topology();

} // namespace lanewise::exec
