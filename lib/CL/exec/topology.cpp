#include "CL/exec/topology.h"

#include "CL/exec/cpu.h"

#include <hwloc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

namespace lanewise::exec {
namespace {

using Handle = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

/// hwloc's plugins would pull X11 and libOpenCL into the host, and only an environment variable
/// turns them off. setenv() could free the table under another thread's getenv(), so this lends a
/// copy, which stays allocated for the same reason.
Handle initWithoutPlugins() {
  static auto* const lent = new std::vector<char*>{const_cast<char*>("HWLOC_PLUGINS_PATH=")};
  char** const original = environ;
  for (char** entry = original; entry && *entry; ++entry)
    lent->push_back(*entry);
  lent->push_back(nullptr);
  environ = lent->data();
  hwloc_topology_t topology = nullptr;
  const int status = hwloc_topology_init(&topology);
  environ = original;
  if (status != 0)
    throw std::bad_alloc();
  return {topology, hwloc_topology_destroy};
}

/// hwloc has no clock rate on machines without frequency scaling, such as virtual ones.
unsigned readMegahertz() {
  unsigned megahertz = 0;
  if (FILE* file = std::fopen("/proc/cpuinfo", "re")) {
    std::array<char, 256> line{};
    while (megahertz == 0 && std::fgets(line.data(), line.size(), file))
      if (const std::string_view text = line.data(); text.starts_with("cpu MHz"))
        megahertz = std::strtoul(&line[text.find(':') + 1], nullptr, 10);
    std::fclose(file);
  }
  return megahertz;
}

Topology load() {
  const Handle handle = initWithoutPlugins();
  // The x86 back end would move the calling thread from CPU to CPU.
  hwloc_topology_set_flags(handle.get(), HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(handle.get()) != 0)
    throw std::runtime_error("hwloc cannot read the machine's topology");

  Topology result{.cacheLineBytes = cacheLineBytes, .megahertz = readMegahertz()};
  constexpr std::array<hwloc_obj_type_t, domainCount> types{HWLOC_OBJ_NUMANODE, HWLOC_OBJ_L4CACHE,
                                                            HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE,
                                                            HWLOC_OBJ_L1CACHE};
  for (size_t domain = 0; domain < domainCount; ++domain) {
    hwloc_obj_t object = nullptr;
    while ((object = hwloc_get_next_obj_by_type(handle.get(), types[domain], object))) {
      CpuList cpus;
      std::ranges::copy_if(limits().cpus, std::back_inserter(cpus),
                           [&](unsigned cpu) { return hwloc_bitmap_isset(object->cpuset, cpu); });
      // Memory nodes of different kinds can serve the same CPUs.
      std::vector<CpuList>& sets = result.domains[domain];
      if (cpus.empty() || std::ranges::count(sets, cpus) != 0)
        continue;
      sets.push_back(std::move(cpus));
      if (hwloc_obj_type_is_cache(object->type) && result.lastCacheBytes == 0) {
        result.lastCacheBytes = object->attr->cache.size;
        result.cacheLineBytes = std::max(object->attr->cache.linesize, result.cacheLineBytes);
      }
    }
  }
  return result;
}

} // namespace

const Topology& topology() {
  static const auto* const result = new Topology(load());
  return *result;
}

} // namespace lanewise::exec
