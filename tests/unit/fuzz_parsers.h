// Feeds arbitrary bytes to each parser that reads what others wrote.
#pragma once

#include <cstdint>
#include <string_view>

namespace lanewise::test {

enum class Parser : uint8_t { Spirv, Options, Binary, CacheEntry, Reply, Printf, Count };

/// Returns whether the parser accepted `bytes`. Throws if its answer contradicts itself.
bool feed(Parser parser, std::string_view bytes);

} // namespace lanewise::test
