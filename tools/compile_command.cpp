// `lanewise compile` and `lanewise explain`.
#include "abi/launch_plan.h"
#include "abi/spirv_module.h"
#include "child_process.h"
#include "commands.h"
#include "compiler/target/target.h"
#include "jobs.h"
#include "support/settings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <unistd.h>

using namespace llvm;

namespace lanewise::tools {
namespace {

struct Invocation {
  std::string input;
  std::string output = "-";
  /// Nothing for a program binary.
  std::optional<CodeFormat> format;
  std::string cpu = support::settings().cpu;
  std::string kernel;
  abi::Size3 localSize{256, 1, 1};
  std::optional<abi::Size3> globalSize;
  std::string buildOptions;
};

constexpr std::pair<StringRef, std::optional<CodeFormat>> formats[] = {
    {"binary", std::nullopt},
    {"llvm", CodeFormat::LlvmIr},
    {"asm", CodeFormat::Assembly},
    {"object", CodeFormat::Object}};

std::string quoteOption(StringRef word) {
  std::string quoted = "\"";
  for (const char character : word)
    quoted.append(character == '"' || character == '\\' ? "\\" : "").push_back(character);
  return quoted + "\" ";
}

/// Fails if the sides together make more than `most` work-items.
bool parseSize(StringRef text, abi::Size3& size, uint64_t most) {
  size = {1, 1, 1};
  for (uint64_t& side : size) {
    if (text.consumeInteger(10, side) || side == 0 || side > most)
      return false;
    most /= side;
    if (!text.consume_front(","))
      return text.empty();
  }
  return false;
}

Error parseArguments(Arguments arguments, Invocation& invocation) {
  const bool explaining = invocation.format == CodeFormat::Explanation;
  for (auto next = arguments.begin(); next != arguments.end();) {
    StringRef word = *next++;
    if (is_contained({"-o", "-D", "-U", "-I", "-x"}, word)) {
      if (next == arguments.end())
        return createStringError("'" + word + "' needs a value");
      if (word == "-o")
        invocation.output = *next++;
      else
        invocation.buildOptions += quoteOption(word) + quoteOption(*next++);
    } else if (!explaining && word.consume_front("--emit=")) {
      const auto* named = find_if(formats, [&](const auto& each) { return each.first == word; });
      if (named == std::end(formats))
        return createStringError("--emit takes binary, llvm, asm or object");
      invocation.format = named->second;
    } else if (word.consume_front("--cpu=")) {
      invocation.cpu = word;
    } else if (word.consume_front("--kernel=")) {
      invocation.kernel = word;
    } else if (word.consume_front("--local=")) {
      if (!parseSize(word, invocation.localSize, abi::maxWorkGroupSize))
        return createStringError("'" + word + "' is not a work-group size");
    } else if (word.consume_front("--global=")) {
      if (!parseSize(word, invocation.globalSize.emplace(), UINT64_MAX))
        return createStringError("'" + word + "' is not the size of a range");
    } else if (word.starts_with("-") && word != "-") {
      invocation.buildOptions += quoteOption(word);
    } else if (invocation.input.empty()) {
      invocation.input = word;
    } else {
      return createStringError("there is more than one input file");
    }
  }
  if (invocation.input.empty())
    return createStringError("an input file is missing");
  if (sys::fs::equivalent(invocation.input, invocation.output))
    return createStringError("the output file is the input");
  const bool isText = invocation.format && invocation.format != CodeFormat::Object;
  if (!isText && invocation.output == "-" && isatty(STDOUT_FILENO))
    return createStringError("binary output is not for the terminal: give -o FILE");
  return Error::success();
}

Expected<protocol::BuildJob> readJob(const Invocation& invocation) {
  const auto file = MemoryBuffer::getFileOrSTDIN(invocation.input);
  if (!file)
    return createFileError(invocation.input, file.getError());
  const StringRef bytes = (*file)->getBuffer();
  protocol::BuildJob job{.options = invocation.buildOptions};
  if (invocation.input != "-")
    job.sourceName = invocation.input;
  if (auto binary = abi::readProgramBinary(bytes))
    job.units = std::move(binary->units);
  else if (bytes.starts_with("LANEWISE") && bytes.contains('\0'))
    return createStringError(invocation.input +
                             " is a damaged program binary, or a later release's");
  else
    job.source = {abi::SpirvModule::hasHeader(bytes) ? abi::Language::Spirv
                                                     : abi::Language::OpenClC,
                  bytes.str()};
  return job;
}

/// The variant that the launch would get on one thread. By default it is a large one.
abi::Specialization specializationFor(const abi::KernelInfo& kernel, const Invocation& invocation) {
  abi::Launch launch{.separateBuffers = 1};
  launch.localSize =
      kernel.requiredWorkGroupSize[0] ? kernel.requiredWorkGroupSize : invocation.localSize;
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    if (dimension == 0 || launch.localSize[dimension] > 1)
      launch.globalSize[dimension] = launch.localSize[dimension] << 13;
  launch.globalSize = invocation.globalSize.value_or(launch.globalSize);
  return abi::specializationFor(kernel.traits, launch, 1);
}

/// Falls back on width 1 as the driver does.
Expected<std::string> generate(protocol::KernelJob job, StringRef bitcode, const Device& device,
                               CodeFormat format) {
  auto text = runInChild(support::settings().compilerSeconds, [&]() -> Expected<std::string> {
    auto code = generateKernel(job, bitcode, device, format);
    return code ? Expected<std::string>(code->object) : code.takeError();
  });
  if (text || !job.mayFallBack())
    return text;
  job.fallBack(toString(text.takeError()));
  return generate(std::move(job), bitcode, device, format);
}

Expected<std::string> generateAll(const protocol::Executable& program, const Invocation& invocation,
                                  const Device& device) {
  std::string text;
  for (const abi::KernelInfo& kernel : program.kernels) {
    if (!invocation.kernel.empty() && kernel.name != invocation.kernel)
      continue;
    if (invocation.format == CodeFormat::Object && !text.empty())
      return createStringError("an object holds one kernel: choose it with --kernel");
    const protocol::KernelJob job{program.digest, program.optimize, kernel,
                                  specializationFor(kernel, invocation), support::settings().code};
    auto code = generate(job, program.bitcode, device, *invocation.format);
    if (!code)
      return code.takeError();
    if (invocation.format == CodeFormat::Explanation)
      text += "kernel " + kernel.name + "\n";
    text += *code;
  }
  if (!invocation.kernel.empty() && text.empty())
    return createStringError(invocation.input + " has no kernel '" + invocation.kernel + "'");
  return text;
}

int run(Arguments arguments, Invocation invocation) {
  if (Error error = parseArguments(arguments, invocation))
    return reportUsage(toString(std::move(error)));
  auto target = compiler::Target::create(invocation.cpu);
  if (!target)
    return reportUsage(toString(target.takeError()));
  guardProcess(support::settings().compilerMemoryBytes);
  auto job = readJob(invocation);
  if (!job)
    return reportFailure(toString(job.takeError()));

  const Device device{**target, abi::deviceFeatures()};
  protocol::Reply reply;
  const protocol::BuiltProgram program = buildProgram(*job, device, reply);
  errs() << reply.log;
  if (reply.status != abi::BuildStatus::Success)
    return reply.status == abi::BuildStatus::InvalidOptions ? exitUsage : exitFailure;
  auto output = invocation.format ? generateAll(program.executable, invocation, device)
                                  : abi::writeProgramBinary(program.binary);
  if (!output)
    return reportFailure(toString(output.takeError()));
  Error error = writeToOutput(invocation.output, [&](raw_ostream& stream) {
    stream << *output;
    return Error::success();
  });
  return error ? reportFailure(toString(std::move(error))) : exitSuccess;
}

} // namespace

int runCompile(Arguments arguments) {
  return run(arguments, {});
}

int runExplain(Arguments arguments) {
  return run(arguments, {.format = CodeFormat::Explanation, .buildOptions = "-gline-tables-only "});
}

} // namespace lanewise::tools
