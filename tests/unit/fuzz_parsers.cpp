#include "fuzz_parsers.h"

#include "CL/jit/printf_format.h"
#include "abi/printf_call.h"
#include "compiler/frontend/build_options.h"
#include "compiler/frontend/simplify_spirv.h"
#include "compiler/spirv/gate.h"
#include "support/wire.h"

#include <stdexcept>

namespace lanewise::test {
namespace {

void require(bool condition) {
  if (!condition)
    throw std::logic_error("a parser contradicted itself");
}

bool feedSpirv(std::string_view bytes) {
  static const abi::FeatureSet features;
  const abi::SpirvModule module(bytes);
  require(module.specConstantSize(1).value_or(1) <= sizeof(uint64_t));
  require(!module.declaresExtension(abi::bfloat16Extension) || abi::SpirvModule::hasHeader(bytes));
  if (llvm::errorToBool(compiler::checkSpirv(module, features)))
    return false;
  auto simplified = compiler::simplifySpirv({abi::Language::Spirv, std::string(bytes), {{1, 8}}});
  require(!simplified || abi::SpirvModule(*simplified).fault().empty());
  return !llvm::errorToBool(simplified.takeError());
}

bool feedOptions(std::string_view bytes) {
  llvm::consumeError(compiler::parseBuildOptions(bytes, protocol::BuildStep::Link).takeError());
  return !llvm::errorToBool(
      compiler::parseBuildOptions(bytes, protocol::BuildStep::Build).takeError());
}

/// Also with a right checksum, which a fuzzer could never find.
bool feedBinary(std::string_view bytes) {
  abi::readProgramBinary(bytes);
  const std::string sealed = abi::sealProgramBinary(bytes);
  const auto binary = abi::readProgramBinary(sealed);
  require(!binary || abi::writeProgramBinary(*binary) == sealed);
  return binary.has_value();
}

bool feedReply(std::string_view bytes) {
  const auto reply = support::decode<protocol::Reply>(bytes);
  require(!reply || support::encode(*reply).size() == bytes.size());
  return support::decode<protocol::BuiltProgram>(bytes) ||
         support::decode<protocol::KernelCode>(bytes) || reply;
}

bool feedCacheEntry(std::string_view bytes) {
  require(support::unseal("key", support::seal("key", bytes)) == bytes);
  const auto payload = support::unseal("key", bytes);
  return payload && feedReply(*payload);
}

bool feedPrintf(std::string_view format) {
  using enum abi::PrintfArgument::Kind;
  auto type = [](abi::PrintfArgument argument) { return std::bit_cast<uint64_t>(argument); };
  const auto real = std::bit_cast<uint64_t>(-1.5);
  const std::vector<std::vector<uint64_t>> arguments{
      {type({Integer, 32, 1}), 0xfffffff9},
      {type({Real, 64, 1}), real},
      {type({Pointer, 64, 1}), reinterpret_cast<uint64_t>("text")},
      {type({Integer, 8, 2}), 1, 255},
      {type({Real, 64, 2}), real, 0},
      {type({Pointer, 64, 1}), 0}};
  std::vector<uint64_t> words;
  for (const auto& argument : arguments)
    words.insert(words.end(), argument.begin(), argument.end());
  std::string output;
  const bool wellFormed = jit::formatPrintf(output, format, words);
  require(output.size() <= 3 * abi::printfBufferBytes);
  require(format.find('%') != std::string_view::npos || output == format);
  return wellFormed;
}

} // namespace

bool feed(Parser parser, std::string_view bytes) {
  constexpr std::array feeders{feedSpirv,      feedOptions, feedBinary,
                               feedCacheEntry, feedReply,   feedPrintf};
  static_assert(feeders.size() == size_t(Parser::Count));
  return feeders[size_t(parser)](bytes);
}

} // namespace lanewise::test

/// libFuzzer's entry point. The first byte chooses the parser.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using lanewise::test::Parser;
  if (size == 0 || Parser(data[0]) >= Parser::Count)
    return -1;
  feed(Parser(data[0]), {data + 1, size - 1});
  return 0;
}
