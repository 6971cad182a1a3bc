// What a kernel compiled for LANEWISE_CHECK=bounds finds at Launch::bounds.
#pragma once

#include <array>
#include <cstdint>

namespace lanewise::abi {

/// The addresses that a pointer argument may be used for.
struct ArgumentRange {
  uint64_t begin = 0;
  uint64_t end = UINT64_MAX;
};

struct BoundsCheck {
  /// One for each argument of the kernel.
  const ArgumentRange* ranges = nullptr;
  /// Set to 1, atomically, by the first access outside its argument's range. That access is not
  /// made, its work-item ends, and it fills in the rest.
  uint64_t failed = 0;
  uint64_t argument = 0;
  /// 0 if the program has no line table.
  uint64_t line = 0;
  uint64_t writes = 0;
  uint64_t address = 0;
  uint64_t bytes = 0;
  std::array<uint64_t, 3> globalId{};
};

} // namespace lanewise::abi
