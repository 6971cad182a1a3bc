// What the platform's and the device's entry points share.
#pragma once

#include "CL/api/boundary.h"
#include "CL/api/info.h"
#include "abi/features.h"
#include "config.h"

namespace lanewise::api {

inline constexpr const char* profile = "FULL_PROFILE";
inline constexpr const char* versionText = "OpenCL 3.0 Lanewise " LANEWISE_VERSION;
inline constexpr cl_version numericVersion = CL_MAKE_VERSION(3, 0, 0);

/// A null platform means ours.
void checkPlatform(cl_platform_id platform);
/// Fails unless `type` is valid, and takes in a CPU.
void requireCpuType(cl_device_type type);

cl_name_version nameVersion(std::string_view name, cl_version version);
/// Made once, since some clients ask for it at every launch.
const std::string& extensionNames();
void putNamesAndVersions(const Info& info, std::span<const abi::Feature> features);

} // namespace lanewise::api
