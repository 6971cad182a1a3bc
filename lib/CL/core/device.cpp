#include "CL/core/device.h"

#include "CL/exec/topology.h"
#include "abi/features.h"

#include <algorithm>
#include <bit>

namespace lanewise::core {
namespace {

/// Makes an object that is never destroyed, so that it serves the host's static destructors.
template <typename T>
T& immortal(T* object) {
  object->hold();
  return *object;
}

} // namespace

Platform& Platform::instance() {
  static Platform& platform = immortal(new Platform);
  return platform;
}

Device& Device::root() {
  static Device& device = immortal(new Device(nullptr, {}, {}));
  return device;
}

Device::Device(Device* parent, exec::Placement placement, Partition partitionType)
    : parent_(parent), placement_(std::move(placement)), partitionType_(std::move(partitionType)) {}

bool Device::isPartOf(const Device& other) const {
  const Device* device = this;
  while (device && device != &other)
    device = device->parent();
  return device != nullptr;
}

const exec::Placement& Device::placement() const {
  if (parent_)
    return placement_;
  // Not in the constructor: listing the device need not read the process's limits.
  struct Machine {
    exec::Placement placement{exec::limits().threads};
  };
  return exec::perProcess<Machine>().placement;
}

const exec::CpuList& Device::cpus() const {
  return parent_ ? placement_.cpus : exec::limits().cpus;
}

Device::Partition Device::partitionSchemes() const {
  if (computeUnits() == 1)
    return {0};
  Partition schemes{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS};
  if (affinityDomains() != 0)
    schemes.push_back(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
  return schemes;
}

cl_device_affinity_domain Device::affinityDomains() const {
  cl_device_affinity_domain domains = 0;
  for (size_t index = 0; index < exec::domainCount; ++index)
    if (const cl_device_affinity_domain bit = 1 << index; !splitByDomain(bit).empty())
      domains |= bit | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
  return domains;
}

std::vector<exec::Placement> Device::splitByCounts(std::span<const unsigned> counts) const {
  // Under a quota there are more CPUs than compute units, and under LANEWISE_THREADS maybe fewer.
  const exec::CpuList& all = cpus();
  std::vector<exec::Placement> parts;
  size_t used = 0;
  for (const unsigned count : counts) {
    const size_t first = used * all.size() / computeUnits();
    used += count;
    const size_t end = std::clamp(used * all.size() / computeUnits(), first + 1, all.size());
    parts.push_back({count, {all.begin() + first, all.begin() + end}});
  }
  return parts;
}

std::vector<exec::Placement> Device::splitByDomain(cl_device_affinity_domain domain) const {
  // The API's bits are in the order of exec::Domain.
  std::vector<exec::Placement> parts;
  for (const exec::CpuList& sharing : exec::topology().domains[std::countr_zero(domain)]) {
    exec::Placement part;
    std::ranges::set_intersection(sharing, cpus(), std::back_inserter(part.cpus));
    part.threads = std::max<size_t>(part.cpus.size() * computeUnits() / cpus().size(), 1);
    if (!part.cpus.empty())
      parts.push_back(std::move(part));
  }
  if (parts.size() < 2 || parts.size() > computeUnits())
    parts.clear();
  return parts;
}

std::vector<Ref<Device>> Device::partition(const cl_device_partition_property* properties) {
  require(properties, CL_INVALID_VALUE, "the partition properties are null");
  require(computeUnits() > 1, CL_INVALID_VALUE, "a device of one compute unit cannot be cut up");
  const cl_device_partition_property units = computeUnits();
  Partition type{properties[0]};
  std::vector<exec::Placement> parts;
  switch (properties[0]) {
  case CL_DEVICE_PARTITION_EQUALLY: {
    const cl_device_partition_property each = properties[1];
    require(each > 0, CL_INVALID_VALUE, "a sub-device needs at least one compute unit");
    require(each < units,
            each == units ? CL_DEVICE_PARTITION_FAILED : CL_INVALID_DEVICE_PARTITION_COUNT,
            "a sub-device must have fewer than the device's ", units, " compute units");
    parts = splitByCounts(std::vector<unsigned>(units / each, each));
    type.push_back(each);
    break;
  }
  case CL_DEVICE_PARTITION_BY_COUNTS: {
    std::vector<unsigned> counts;
    cl_device_partition_property left = units;
    for (const auto* count = properties + 1; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END;
         ++count) {
      require(*count > 0 && *count <= left, CL_INVALID_DEVICE_PARTITION_COUNT,
              "the counts must be positive, and add up to at most ", units);
      left -= *count;
      counts.push_back(*count);
    }
    require(!counts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
    parts = splitByCounts(counts);
    type.insert(type.end(), counts.begin(), counts.end());
    type.push_back(CL_DEVICE_PARTITION_BY_COUNTS_LIST_END);
    break;
  }
  case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN: {
    const cl_device_affinity_domain possible = affinityDomains();
    cl_device_affinity_domain domain = properties[1];
    require(std::has_single_bit(domain) && (domain & possible), CL_INVALID_VALUE,
            "the device cannot be cut along affinity domain ", Hex{domain});
    if (domain == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
      domain = possible & -possible;
    parts = splitByDomain(domain);
    type.push_back(domain);
    break;
  }
  default:
    fail(CL_INVALID_VALUE, "unknown partition scheme ", Hex(properties[0]));
  }
  require(properties[type.size()] == 0, CL_INVALID_VALUE, "only one partition scheme may be given");
  type.push_back(0);

  std::vector<Ref<Device>> devices;
  devices.reserve(parts.size());
  for (exec::Placement& part : parts)
    devices.push_back(make<Device>(this, std::move(part), type));
  return devices;
}

uint64_t maxAllocationBytes() {
  return exec::limits().memoryBytes / 2 & -uint64_t{4096};
}

bool imagesSupported() {
  static const bool supported = abi::deviceFeatures().has("__opencl_c_images");
  return supported;
}

} // namespace lanewise::core
