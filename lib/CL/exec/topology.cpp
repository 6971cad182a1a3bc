// This reads Linux's own files. hwloc would load its plugins, and with them X11 and another OpenCL
// loader, into the host, and only a change to the host's environment stops that.
#include "CL/exec/topology.h"

#include "CL/exec/cpu.h"
#include "CL/exec/system_files.h"

#include <algorithm>
#include <set>
#include <string>

namespace lanewise::exec {
namespace {

namespace fs = std::filesystem;

/// Those of `usable`, which is sorted, that are in a list such as "0-3,8".
CpuList readCpus(const fs::path& file, const CpuList& usable) {
  CpuList cpus;
  std::istringstream list = contents(file);
  for (unsigned first = 0; list >> first; list.ignore()) {
    unsigned last = first;
    if (list.peek() == '-')
      list.ignore() >> last;
    cpus.insert(cpus.end(), std::ranges::lower_bound(usable, first),
                std::ranges::upper_bound(usable, std::max(first, last)));
  }
  return cpus;
}

template <typename T>
T readValue(const fs::path& file) {
  T value{};
  contents(file) >> value;
  return value;
}

/// The entries of `folder` whose names start with `prefix`.
std::set<fs::path> entriesOf(const fs::path& folder, std::string_view prefix) {
  std::set<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
    if (entry->path().filename().native().starts_with(prefix))
      found.insert(entry->path());
  return found;
}

unsigned readMegahertz(const fs::path& file) {
  std::istringstream lines = contents(file);
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with("cpu MHz"))
      return std::strtoul(&line[line.find(':') + 1], nullptr, 10);
  return 0;
}

} // namespace

Topology readTopology(const fs::path& root, const CpuList& usable) {
  Topology result{.cacheLineBytes = cacheLineBytes,
                  .megahertz = readMegahertz(root / "proc/cpuinfo")};
  std::array<std::set<CpuList>, domainCount> found;
  const fs::path system = root / "sys/devices/system";
  for (const fs::path& node : entriesOf(system / "node", "node"))
    found[size_t(Domain::Numa)].insert(readCpus(node / "cpulist", usable));
  // A kernel without NUMA lists no node.
  if (found[size_t(Domain::Numa)].empty())
    found[size_t(Domain::Numa)].insert(usable);

  unsigned lastLevel = 0;
  for (const unsigned cpu : usable) {
    for (const fs::path& cache :
         entriesOf(system / ("cpu/cpu" + std::to_string(cpu)) / "cache", "index")) {
      const auto level = readValue<unsigned>(cache / "level");
      if (level == 0 || level >= domainCount ||
          readValue<std::string>(cache / "type") == "Instruction")
        continue;
      found[domainCount - level].insert(readCpus(cache / "shared_cpu_list", usable));
      if (level <= lastLevel)
        continue;
      lastLevel = level;
      result.lastCacheBytes = readValue<uint64_t>(cache / "size") << 10;
      result.cacheLineBytes =
          std::max(readValue<unsigned>(cache / "coherency_line_size"), result.cacheLineBytes);
    }
  }
  for (size_t domain = 0; domain < domainCount; ++domain) {
    found[domain].erase(CpuList());
    result.domains[domain].assign(found[domain].begin(), found[domain].end());
  }
  return result;
}

const Topology& topology() {
  static const auto* const result = new Topology(readTopology("/", limits().cpus));
  return *result;
}

} // namespace lanewise::exec
