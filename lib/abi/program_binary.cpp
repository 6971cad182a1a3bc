#include "abi/program_binary.h"

#include "support/wire.h"

namespace lanewise::abi {
namespace {

using namespace std::string_view_literals;

/// The magic word, then the format version as 32 bits.
constexpr std::string_view version1 = "LANEWISE\1\0\0\0"sv;

} // namespace

std::string writeProgramBinary(const ProgramBinary& binary) {
  return support::seal(version1, support::encode(binary));
}

std::optional<ProgramBinary> readProgramBinary(std::string_view bytes) {
  const auto payload = support::unseal(version1, bytes);
  auto binary = payload ? support::decode<ProgramBinary>(*payload) : std::nullopt;
  if (!binary || binary->type > BinaryType::Executable || binary->units.empty())
    return std::nullopt;
  for (const Unit& unit : binary->units)
    if (unit.code.language > Language::Spirv)
      return std::nullopt;
  return binary;
}

} // namespace lanewise::abi
