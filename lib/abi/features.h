// The one table of what the device offers. The API's queries, the OpenCL C macros and the SPIR-V
// gate all read it, so the device can't claim what the compiler refuses.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::abi {

enum class FeatureKind : uint8_t {
  Extension,       ///< An OpenCL extension that OpenCL C also has a macro for.
  ApiExtension,    ///< An OpenCL extension of the host API alone.
  LanguageFeature, ///< An __opencl_c_* macro.
  SpirvExtension,
};

struct Feature {
  FeatureKind kind;
  /// Ends in a zero byte.
  std::string_view name;
  cl_version version = CL_MAKE_VERSION(1, 0, 0);
  /// Disabling either of these two features disables the other as well.
  std::string_view twin;
  /// Disabling one of these disables the feature as well.
  std::array<std::string_view, 2> needs;
  bool onlyHints = false;
};

struct SpirvCapability {
  uint32_t value;
  std::string_view name;
  /// The feature that brings the capability, if it is optional.
  std::string_view needs;
};

/// The table, less the features that somebody has disabled and those that depend on them.
class FeatureSet {
public:
  explicit FeatureSet(std::span<const std::string> disabled = {});

  bool has(std::string_view name) const;
  /// OpenCL extensions of both kinds.
  std::vector<Feature> extensions() const;
  std::vector<Feature> ofKind(FeatureKind kind) const;
  std::vector<SpirvCapability> spirvCapabilities() const;

private:
  std::vector<Feature> features_;
};

/// What LANEWISE_DISABLE names. Nothing if one of them is no optional feature, which the first call
/// says on stderr.
const std::vector<std::string>& disabledFeatures();

/// What LANEWISE_DISABLE leaves. For SPIR-V queries, use jit::spirvFeatures().
const FeatureSet& deviceFeatures();

/// Whether the table has `name`, disabled or not.
bool isFeature(std::string_view name);
/// Whether it is a feature that a user may disable.
bool isOptionalFeature(std::string_view name);
/// Whether a SPIR-V extension changes nothing in what a module computes.
bool carriesOnlyHints(std::string_view name);

/// Every capability in the table, whether or not it is disabled.
std::span<const SpirvCapability> allSpirvCapabilities();

/// The one feature that the translator has to confirm before the device reports it.
inline constexpr std::string_view bfloat16Extension = "SPV_KHR_bfloat16";

inline constexpr cl_version languageVersions[] = {
    CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0), CL_MAKE_VERSION(1, 2, 0),
    CL_MAKE_VERSION(3, 0, 0)};

inline constexpr cl_version spirvVersions[] = {CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0),
                                               CL_MAKE_VERSION(1, 2, 0), CL_MAKE_VERSION(1, 3, 0),
                                               CL_MAKE_VERSION(1, 4, 0), CL_MAKE_VERSION(1, 5, 0),
                                               CL_MAKE_VERSION(1, 6, 0)};

inline constexpr const char* spirvInstructionSets[] = {"OpenCL.std", "OpenCL.DebugInfo.100"};

inline constexpr uint32_t subGroupSizes[] = {8, 16, 32};

/// CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE.
inline constexpr uint64_t maxGlobalVariableBytes = 64 << 20;

/// CL_DEVICE_PRINTF_BUFFER_SIZE.
inline constexpr uint64_t printfBufferBytes = 16 << 20;

} // namespace lanewise::abi
