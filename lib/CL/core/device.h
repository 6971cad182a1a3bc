// The platform, its one device, and the sub-devices cut from that.
#pragma once

#include "CL/core/object.h"
#include "CL/exec/job.h"

#include <span>

namespace lanewise::core {

class Platform final : public Object<Platform, _cl_platform_id> {
public:
  static Platform& instance();
};

class Device final : public Object<Device, _cl_device_id> {
public:
  using Partition = std::vector<cl_device_partition_property>;

  static Device& root();
  Device(Device* parent, exec::Placement placement, Partition partitionType);

  /// Null for the root.
  Device* parent() const { return parent_.get(); }
  /// Whether this is `other` or was cut from it.
  bool isPartOf(const Device& other) const;
  const exec::Placement& placement() const;
  unsigned computeUnits() const { return placement().threads; }
  /// How it was cut from its parent, ending in 0. Empty for the root.
  const Partition& partitionType() const { return partitionType_; }

  /// The ways in which the device can be cut. These load the topology.
  Partition partitionSchemes() const;
  cl_device_affinity_domain affinityDomains() const;

  /// Checks `properties`, a list that ends in 0, and makes the sub-devices that it describes.
  std::vector<Ref<Device>> partition(const cl_device_partition_property* properties);

private:
  const exec::CpuList& cpus() const;
  std::vector<exec::Placement> splitByCounts(std::span<const unsigned> counts) const;
  /// Empty unless the domain cuts the device in two or more.
  std::vector<exec::Placement> splitByDomain(cl_device_affinity_domain domain) const;

  Ref<Device> parent_;
  exec::Placement placement_;
  Partition partitionType_;
};

// The limits that every device has.

inline constexpr cl_command_queue_properties queueFlags =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
/// Work-groups of a multiple of this fill several vectors at once on any CPU.
inline constexpr size_t preferredGroupMultiple = 32;
inline constexpr size_t localMemoryBytes = 256 << 10;
/// Programs size generated code by this. Larger arguments work too.
inline constexpr size_t maxParameterBytes = 4 << 10;
inline constexpr size_t maxImageSide = 16384;
inline constexpr size_t maxImage3dSide = 2048;
inline constexpr size_t maxImageLayers = 2048;
inline constexpr size_t maxImageBufferPixels = 1 << 27;

/// CL_DEVICE_MAX_MEM_ALLOC_SIZE.
uint64_t maxAllocationBytes();
/// Whether LANEWISE_DISABLE has left images on.
bool imagesSupported();

} // namespace lanewise::core
