#include "CL/exec/affinity.h"

#include <unistd.h>

#include <algorithm>

namespace lanewise::exec {

void Affinity::attach() {
  const std::lock_guard lock(mutex_);
  thread_ = gettid();
  apply(limits().cpus);
}

void Affinity::bind(const CpuList& cpus) noexcept {
  if (cpus == binding_)
    return;
  try {
    binding_ = cpus;
  } catch (const std::bad_alloc&) {
    return; // The work runs on any CPU.
  }
  const std::lock_guard lock(mutex_);
  apply(cpus.empty() ? limits().cpus : cpus);
}

void Affinity::apply(const CpuList& cpus) {
  CpuMask mask;
  if (home_ && std::ranges::binary_search(cpus, *home_))
    mask.add(*home_);
  else
    for (const unsigned cpu : cpus)
      mask.add(cpu);
  mask.applyTo(thread_);
}

void Affinity::steer(const CpuMask& taken, Flag* alarm) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  // Reading the mask, rather than remembering it, respects a change from outside the process.
  const CpuMask allowed = lock && thread_ != 0 ? CpuMask::of(thread_) : CpuMask();
  const CpuMask vacant = allowed.without(taken);
  const bool narrows = vacant.count() != 0 && vacant.count() != allowed.count();
  if (narrows)
    vacant.applyTo(thread_);
  if (alarm)
    alarm->set();
  if (narrows)
    allowed.applyTo(thread_);
}

bool Occupancy::claim(Tenant& tenant, unsigned cpu) {
  if (tenant.cpu == cpu)
    return true;
  release(tenant);
  if (tenantOf(cpu))
    return false;
  if (cpu < tenants_.size()) {
    tenants_[cpu] = &tenant;
    tenant.cpu = cpu;
  }
  return true;
}

void Occupancy::release(Tenant& tenant) {
  if (tenant.cpu != nowhere)
    tenants_[tenant.cpu] = nullptr;
  tenant.cpu = nowhere;
}

CpuMask Occupancy::taken(unsigned also) const {
  CpuMask mask;
  for (unsigned cpu = 0; cpu < tenants_.size(); ++cpu)
    if (tenants_[cpu] || cpu == also)
      mask.add(cpu);
  return mask;
}

} // namespace lanewise::exec
