#include "CL/core/operation.h"

#include <array>
#include <charconv>

namespace lanewise::core {
namespace {

/// Such as "0x7f3a2c000080+4096 0x7f3a2c002100+16".
std::string listOfRanges(const std::vector<Bytes>& ranges) {
  std::string text;
  for (const Bytes range : ranges) {
    std::array<char, 2 * sizeof(uintptr_t)> digits{};
    const auto address = reinterpret_cast<uintptr_t>(range.data());
    text += text.empty() ? "0x" : " 0x";
    text.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), address, 16).ptr);
    text += '+' + std::to_string(range.size());
  }
  return text;
}

} // namespace

void Footprint::read(Bytes range) {
  if (!range.empty())
    reads.push_back(range);
}

void Footprint::write(Bytes range) {
  if (!range.empty())
    writes.push_back(range);
}

std::vector<trace::Detail> Operation::details() const {
  const Footprint touched = footprint();
  std::vector<trace::Detail> list;
  if (!touched.reads.empty())
    list.emplace_back("reads", listOfRanges(touched.reads));
  if (!touched.writes.empty())
    list.emplace_back("writes", listOfRanges(touched.writes));
  if (touched.indirect)
    list.emplace_back("indirect", "possible");
  return list;
}

} // namespace lanewise::core
