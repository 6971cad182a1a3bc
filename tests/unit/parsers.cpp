// Damages a good input of each parser at random. With LANEWISE_TEST_CORPUS set to a folder, also
// writes the good inputs there, as seeds for fuzz_parsers.
#include "fuzz_parsers.h"
#include "protocol/messages.h"
#include "support/programs.h"
#include "support/wire.h"

#include <fstream>
#include <random>

namespace lanewise::test {
namespace {

void expectRobust(Parser parser, const std::string& good) {
  ASSERT_TRUE(feed(parser, good));
  if (const char* corpus = std::getenv("LANEWISE_TEST_CORPUS"))
    std::ofstream(std::filesystem::path(corpus) / std::to_string(support::wire::checksum(good)))
        << char(parser) << good;
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes = good;
    for (int change = 0; change <= trial % 3 && !bytes.empty(); ++change) {
      const size_t at = random() % bytes.size();
      const std::string inserts[] = {"", {char(random())}, {good[random() % good.size()]}};
      bytes.replace(at, random() % 8 ? 1 : random() % 16, inserts[random() % 3]);
    }
    refused += !feed(parser, bytes);
  }
  EXPECT_GT(refused, 200);
}

const abi::ProgramBinary binary{abi::BinaryType::Library,
                                {{{abi::Language::Spirv, "code", {{1, 2}}}, "-w"}}};
const protocol::Reply reply{abi::BuildStatus::Success,
                            "log",
                            "answer",
                            {{"a.h", protocol::Dependency::Kind::Contents, "int"}}};

TEST(Damage, ToSpirv) {
  expectRobust(Parser::Spirv, assemble(contentsOf(std::string(dataFolder) + "answer.spvasm")));
}

TEST(Damage, ToSpirvWithMatrices) {
  expectRobust(Parser::Spirv,
               contentsOf(LANEWISE_BUILD_DIR "/examples/language_model/multiply.spv"));
}

TEST(Damage, ToBuildOptions) {
  expectRobust(Parser::Options, R"(-cl-std=CL3.0 -D A="b \"c" -I x\ y -Werror -g -cl-opt-disable)");
}

TEST(Damage, ToProgramBinaries) {
  // feed() puts back the label and the checksum.
  const std::string sealed = abi::writeProgramBinary(binary);
  expectRobust(Parser::Binary, sealed.substr(12, sealed.size() - 12 - 8));
}

TEST(Damage, ToCacheEntries) {
  expectRobust(Parser::CacheEntry, support::seal("key", support::encode(reply)));
}

TEST(Damage, ToReplies) {
  expectRobust(Parser::Reply, support::encode(reply));
  expectRobust(Parser::Reply, support::encode(protocol::BuiltProgram{
                                  binary, {"ir", "digest", true, {{"k", "", {{}, {}}}}}}));
  expectRobust(Parser::Reply, support::encode(protocol::KernelCode{"object", "entry"}));
}

TEST(Damage, ToPrintfFormats) {
  expectRobust(Parser::Printf, "%+5d %-8.2f %.3s %#v2hhx %v2le %p %%");
}

} // namespace
} // namespace lanewise::test
