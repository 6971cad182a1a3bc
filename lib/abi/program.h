// Programs as applications give them to the driver.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::abi {

enum class Language : uint8_t { OpenClC, Spirv };

enum class BinaryType : uint8_t { Object, Library, Executable };

struct SpecConstant {
  uint32_t id = 0;
  /// The bytes that the application gave, extended with zeros.
  uint64_t value = 0;
};

struct Source {
  Language language = Language::OpenClC;
  /// Text, or the bytes of a module.
  std::string text;
  /// Of two values for one id, the later counts.
  std::vector<SpecConstant> specConstants;
};

/// A file that OpenCL C can include by name. Of two with one name, the earlier counts.
struct Header {
  std::string name;
  std::string text;
};

enum class BuildStatus : uint8_t { Success, InvalidOptions, Failure };

} // namespace lanewise::abi
