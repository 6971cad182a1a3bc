// Where the pool's threads run.
//
// Linux may wake a thread on its waker's CPU, and on a busy machine it has no reason to part the
// two again: any two threads on a CPU are as balanced as any other two. So the pool notes where its
// threads are, and moves one that shares a CPU. A move narrows the thread's affinity only for a
// moment, which leaves the scheduler free to react to other processes.
#pragma once

#include "CL/exec/limits.h"
#include "CL/exec/sync.h"

#include <sys/types.h>

#include <mutex>
#include <optional>

namespace lanewise::exec {

/// The affinity of one of the pool's threads.
class Affinity {
public:
  /// A thread with a `home` is pinned to that CPU.
  explicit Affinity(std::optional<unsigned> home = {}) : home_(home) {}

  std::optional<unsigned> home() const { return home_; }

  /// Makes this the calling thread's, and binds that to the whole machine.
  void attach();
  /// Keeps the thread to these CPUs, or to its home if that is one of them. An empty list stands
  /// for the whole machine.
  void bind(const CpuList& cpus) noexcept;
  /// Puts the thread on one of its CPUs outside `taken`, if there is one and it isn't frozen. A
  /// thread that is asleep can only be placed as it wakes, so this also sets `alarm`, if given.
  void steer(const CpuMask& taken, Flag* alarm = nullptr);
  /// Nobody steers the thread while the result lives.
  [[nodiscard]] std::unique_lock<Mutex> freeze() { return std::unique_lock(mutex_); }

private:
  void apply(const CpuList& cpus);

  const std::optional<unsigned> home_;
  /// The last argument of bind(), which only the thread itself calls.
  CpuList binding_;
  Mutex mutex_;
  pid_t thread_ = 0;
};

/// The CPUs on which threads were last seen. Not thread-safe.
class Occupancy {
public:
  static constexpr unsigned nowhere = ~0U;

  struct Tenant {
    /// The CPU that it holds.
    unsigned cpu = nowhere;
  };

  explicit Occupancy(const CpuList& cpus) : tenants_(cpus.empty() ? 0 : cpus.back() + 1) {}

  /// Notes that a thread is on `cpu`. Returns false if another was there first.
  bool claim(Tenant& tenant, unsigned cpu);
  void release(Tenant& tenant);
  Tenant* tenantOf(unsigned cpu) const { return cpu < tenants_.size() ? tenants_[cpu] : nullptr; }
  /// The CPUs that have a tenant, and `also`, which may be nowhere.
  CpuMask taken(unsigned also) const;

private:
  std::vector<Tenant*> tenants_;
};

} // namespace lanewise::exec
