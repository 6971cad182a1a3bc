#include "CL/exec/limits.h"

#include "CL/exec/sync.h"
#include "CL/exec/system_files.h"
#include "support/settings.h"

#include <unistd.h>

#include <algorithm>
#include <string>

namespace lanewise::exec {
namespace {

namespace fs = std::filesystem;

// "No limit" is written as "max" or -1, and neither gets past these two.
void applyQuota(CgroupLimits& limits, std::istream&& quotaText, std::istream* periodText) {
  int64_t quota = 0;
  int64_t period = 0;
  if (quotaText >> quota && (periodText ? *periodText : quotaText) >> period && quota > 0 &&
      period > 0)
    limits.cpus = std::min<uint64_t>(limits.cpus, (quota - 1) / period + 1);
}

void applyMemory(CgroupLimits& limits, std::istream&& text) {
  if (int64_t bytes = 0; text >> bytes && bytes > 0)
    limits.memoryBytes = std::min<uint64_t>(limits.memoryBytes, bytes);
}

CpuList affinity() {
  // The union over all threads, since the host may have pinned each of its own to one CPU.
  CpuMask mask = CpuMask::of(0);
  std::error_code error;
  for (fs::directory_iterator task("/proc/self/task", error), end; task != end;
       task.increment(error))
    mask.add(CpuMask::of(std::strtol(task->path().filename().c_str(), nullptr, 10)));
  return mask.list();
}

Limits readLimits() {
  const CgroupLimits cgroup = readCgroupLimits("/");
  Limits result{.cpus = affinity()};
  const uint64_t allowed = std::min<uint64_t>(result.cpus.size(), cgroup.cpus);
  const uint64_t chosen = support::settings().threads;
  result.threads = std::max<uint64_t>(chosen != 0 ? chosen : allowed, 1);
  result.memoryBytes =
      std::min<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), cgroup.memoryBytes);
  return result;
}

} // namespace

CpuMask CpuMask::of(pid_t thread) {
  CpuMask mask;
  sched_getaffinity(thread, sizeof mask.sets_, mask.sets_.data());
  return mask;
}

void CpuMask::applyTo(pid_t thread) const {
  sched_setaffinity(thread, sizeof sets_, sets_.data());
}

void CpuMask::add(const CpuMask& other) {
  CPU_OR_S(sizeof sets_, sets_.data(), sets_.data(), other.sets_.data());
}

CpuMask CpuMask::without(const CpuMask& other) const {
  CpuMask rest;
  CPU_XOR_S(sizeof sets_, rest.sets_.data(), sets_.data(), other.sets_.data());
  CPU_AND_S(sizeof sets_, rest.sets_.data(), rest.sets_.data(), sets_.data());
  return rest;
}

CpuList CpuMask::list() const {
  CpuList cpus;
  for (unsigned cpu = 0, total = count(); cpus.size() < total; ++cpu)
    if (CPU_ISSET_S(cpu, sizeof sets_, sets_.data()))
      cpus.push_back(cpu);
  return cpus;
}

CgroupLimits readCgroupLimits(const fs::path& root) {
  CgroupLimits limits;
  std::istringstream groups = contents(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    auto has = [&](const char* name) {
      return ("," + controllers + ",").find("," + std::string(name) + ",") != std::string::npos;
    };
    // A container may mount its own group as the root, so missing folders on the way are normal.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      const fs::path folder = root / "sys/fs/cgroup" / controllers / group;
      if (controllers.empty()) {
        applyQuota(limits, contents(folder / "cpu.max"), nullptr);
        applyMemory(limits, contents(folder / "memory.max"));
      }
      if (has("cpu")) {
        std::istringstream period = contents(folder / "cpu.cfs_period_us");
        applyQuota(limits, contents(folder / "cpu.cfs_quota_us"), &period);
      }
      if (has("memory"))
        applyMemory(limits, contents(folder / "memory.limit_in_bytes"));
      if (group.empty())
        break;
    }
  }
  return limits;
}

const Limits& limits() {
  struct Current {
    Limits limits = readLimits();
  };
  return perProcess<Current>().limits;
}

} // namespace lanewise::exec
