// The environment variables that Lanewise reads. docs/settings.md describes them to users.
#pragma once

#include "support/code_options.h"

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::support {

struct Settings {
  /// Print errors and failed builds' logs on stderr.
  bool log = false;
  /// The size of the thread pool, or 0 for as many as the process may use.
  unsigned threads = 0;
  /// Keep each of the pool's threads on one CPU.
  bool pin = false;
  /// The file to write a timeline to, or empty.
  std::string trace;
  /// The CPU to generate code for, or empty for this machine's.
  std::string cpu;
  /// The names as given. abi::disabledFeatures() checks them against the feature table.
  std::vector<std::string> disabled;
  CodeOptions code;
  /// Let the time that kernels take decide which code they get.
  bool measure = true;
  /// Tell perf the names of kernels.
  bool perfMap = false;
  /// 0 turns the disk cache off.
  uint64_t cacheBytes = 0;
  uint64_t compilerMemoryBytes = 0;
  unsigned compilerSeconds = 0;

  /// A message for each variable with a bad value. Its default applies instead.
  std::vector<std::string> complaints;
};

struct SettingDescription {
  const char* name;
  const char* defaultValue;
  /// Completes "expected ...".
  const char* expected;
  /// Returns false, and changes nothing, if `value` is bad.
  bool (*parse)(Settings& settings, const std::string& value);
};

std::span<const SettingDescription> settingsTable();

/// `lookUp` gives a variable's value, or null. An empty value is as good as none.
Settings parseSettings(const std::function<const char*(const char*)>& lookUp);

/// Prints on stderr that a variable's value is ignored, for one that is checked elsewhere.
void complainOf(std::string_view name);

/// Reads the environment at the first call, which also prints any complaints on stderr. Stays valid
/// while static destructors run.
const Settings& settings();

} // namespace lanewise::support
