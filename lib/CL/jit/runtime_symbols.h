// The functions that generated code may call. It can reach nothing else in the process.
#pragma once

#include <string_view>
#include <vector>

namespace lanewise::jit {

struct RuntimeSymbol {
  std::string_view name;
  const void* address;
};

std::vector<RuntimeSymbol> runtimeSymbols();

} // namespace lanewise::jit
