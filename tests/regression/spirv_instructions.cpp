// Runs each line of data/instructions.txt: the instructions of every capability that the device
// lists, with the forms of operand that Clang never writes.
#include "support/programs.h"
#include "support/spirv_expression.h"

#include <bit>
#include <sstream>

namespace lanewise::test {
namespace {

struct Case {
  int line;
  std::string head;
  std::string expected;
  std::string expressions;
};

void PrintTo(const Case& test, std::ostream* stream) {
  *stream << test.expressions;
}

std::vector<Case> readCases() {
  std::istringstream lines(contentsOf(std::string(dataFolder) + "instructions.txt"));
  std::vector<Case> cases;
  std::string head;
  int number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    std::istringstream words(line);
    std::string first;
    if (!(words >> first) || first == "#")
      continue;
    if (first != "with") {
      cases.push_back({number, head, first, line.substr(first.size())});
      continue;
    }
    head.clear();
    for (std::string name; words >> name;)
      head += name.starts_with("SPV_") ? "OpExtension \"" + name + "\"\n"
                                       : "OpCapability " + name + "\n";
  }
  return cases;
}

class Instruction : public testing::TestWithParam<Case> {};

TEST_P(Instruction, GivesTheSpecifiedValue) {
  const ExpressionKernel kernel(GetParam().expressions, GetParam().head);
  const std::string module = assemble(kernel.assembly, "1.6");
  const TemporaryFolder folder;
  ASSERT_EQ(runCommand({LANEWISE_SPIRV_VAL, folder.write("module.spv", module)}).errors, "");
  for (const char* options : {"", "-cl-opt-disable"}) {
    std::vector<uint64_t> out(128);
    run(build(programFromModule(module), options), "k", {{32}, {32}}, out);
    const uint64_t bits = out[3];
    const std::string& expected = GetParam().expected;
    if (kernel.resultType == "f32")
      ASSERT_EQ(std::bit_cast<float>(uint32_t(bits)), std::stof(expected)) << options;
    else if (kernel.resultType == "f64")
      ASSERT_EQ(std::bit_cast<double>(bits), std::stod(expected)) << options;
    else
      ASSERT_EQ(bits, std::stoull(expected, nullptr, 0) &
                          ~0ULL >> (64 - std::stoi(kernel.resultType.substr(
                                             kernel.resultType.find_first_of("1368")))))
          << options;
  }
}

INSTANTIATE_TEST_SUITE_P(Line, Instruction, testing::ValuesIn(readCases()),
                         [](const auto& info) { return std::to_string(info.param.line); });

} // namespace
} // namespace lanewise::test
