// The platform, and listing and partitioning devices.
#include "CL/api/platform.h"

#include "CL/jit/program.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Device;

namespace lanewise::api {

void checkPlatform(cl_platform_id platform) {
  if (platform)
    core::Platform::from(platform);
}

void requireCpuType(cl_device_type type) {
  constexpr cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU;
  constexpr cl_device_type known =
      ours | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && !(type & ~known)), CL_INVALID_DEVICE_TYPE,
          "device type ", Hex{type}, " is not known");
  require(type & ours, CL_DEVICE_NOT_FOUND, "the only device is a CPU");
}

cl_name_version nameVersion(std::string_view name, cl_version version) {
  cl_name_version result{version, {}};
  name.copy(result.name, sizeof result.name - 1);
  return result;
}

const std::string& extensionNames() {
  static const auto* const names =
      new std::string(joined(abi::deviceFeatures().extensions(), ' ',
                             [](const abi::Feature& feature) { return feature.name; }));
  return *names;
}

void putNamesAndVersions(const Info& info, std::span<const abi::Feature> features) {
  std::vector<cl_name_version> list;
  for (const abi::Feature& feature : features)
    list.push_back(nameVersion(feature.name, feature.version));
  info.putArray<cl_name_version>(list);
}

} // namespace lanewise::api

namespace {

void checkListRequest(cl_uint capacity, const void* list, const cl_uint* count) {
  require(list || count, CL_INVALID_VALUE, "neither the list nor its length is asked for");
  require(!list || capacity != 0, CL_INVALID_VALUE, "the list has no room");
}

template <typename Handle>
void listOne(Handle handle, Handle* list, cl_uint* count) {
  if (list)
    *list = handle;
  if (count)
    *count = 1;
}

} // namespace

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return guard(platforms, [&] {
    checkListRequest(capacity, platforms, count);
    listOne(core::Platform::instance().handle(), platforms, count);
  });
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t size, void* value,
                         size_t* sizeOut) {
  return guard(platform, [&] {
    checkPlatform(platform);
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_PLATFORM_PROFILE:
      return info.putText(profile);
    case CL_PLATFORM_VERSION:
      return info.putText(versionText);
    case CL_PLATFORM_NUMERIC_VERSION:
      return info.put<cl_version>(numericVersion);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
      return info.putText("Lanewise");
    case CL_PLATFORM_EXTENSIONS:
      return info.putText(extensionNames());
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
      return putNamesAndVersions(info, abi::deviceFeatures().extensions());
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
      return info.put<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
      return info.putText("LANEWISE");
    default:
      Info::unknown(query);
    }
  });
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return guard(platform, [&] {
    core::Platform::from(platform);
    jit::unloadCompiler();
  });
}

cl_int clUnloadCompiler() {
  return guard(cl_platform_id{}, [] { jit::unloadCompiler(); });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id* devices, cl_uint* count) {
  return guard(platform, [&] {
    checkPlatform(platform);
    checkListRequest(capacity, devices, count);
    if (count)
      *count = 0;
    requireCpuType(type);
    listOne(Device::root().handle(), devices, count);
  });
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property* properties,
                          cl_uint capacity, cl_device_id* devices, cl_uint* count) {
  return guard(device, [&] {
    const std::vector<Ref<Device>> parts = Device::from(device).partition(properties);
    require(!devices || capacity >= parts.size(), CL_INVALID_VALUE, "there are ", parts.size(),
            " sub-devices, and room for ", capacity);
    if (devices)
      std::ranges::transform(parts, devices, [](const auto& part) { return part->retain(); });
    if (count)
      *count = parts.size();
  });
}

cl_int clRetainDevice(cl_device_id handle) {
  return guard(handle, [&] {
    if (Device& device = Device::from(handle); device.parent())
      device.retain();
  });
}

cl_int clReleaseDevice(cl_device_id handle) {
  return guard(handle, [&] {
    if (Device& device = Device::from(handle); device.parent())
      device.release();
  });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return guard(device, [&] {
    Device::from(device);
    require(deviceTime && hostTime, CL_INVALID_VALUE, "a pointer for a time is null");
    *deviceTime = *hostTime = exec::now().count();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return guard(device, [&] {
    Device::from(device);
    require(hostTime, CL_INVALID_VALUE, "the pointer for the time is null");
    *hostTime = exec::now().count();
  });
}
