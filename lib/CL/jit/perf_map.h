// Lets perf name generated code.
#pragma once

#include <cstdint>
#include <string_view>

namespace lanewise::jit {

/// Adds a function to /tmp/perf-PID.map, unless that file can't be written or is somebody else's.
void addToPerfMap(uint64_t address, uint64_t bytes, std::string_view name);

} // namespace lanewise::jit
