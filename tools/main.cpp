// The `lanewise` command, which is also the driver's worker.
#include "commands.h"
#include "config.h"
#include "protocol/messages.h"

#include <algorithm>
#include <iostream>

namespace lanewise::tools {
namespace {

constexpr const char* help = R"(Usage: lanewise COMMAND [ARGUMENT...]

Commands:
  info                       Show the device, its extensions, the cache and the settings,
                             and check that the OpenCL loader can see the driver
  compile [OPTION...] FILE   Compile OpenCL C, SPIR-V or a program binary
  explain [OPTION...] FILE   Show how each kernel is vectorised, and why
  cache [clear]              Show the cache of compiled code, or empty it

Options of compile and explain:
  -o FILE                    Write to FILE instead of standard output
  --emit=KIND                What compile writes: binary (a program binary, the default),
                             llvm, asm or object
  --cpu=NAME                 The LLVM CPU to generate code for (default: this machine's)
  --kernel=NAME              Only this kernel
  --local=X[,Y[,Z]]          Tune for this work-group size (default: 256)
  --global=X[,Y[,Z]]         Tune for this range (default: a large one)
  -D, -I, -cl-..., -g, -W... The options of clBuildProgram

  -h, --help                 Show this help
  --version                  Show the version

Exit status: 0 on success, 1 on failure, 2 on wrong usage.
)";

constexpr std::pair<std::string_view, int (*)(Arguments)> commands[] = {
    {"info", runInfo},
    {"compile", runCompile},
    {"explain", runExplain},
    {"cache", runCache},
    {protocol::workerCommand, runWorker}};

int run(Arguments arguments) {
  if (arguments.empty())
    return reportUsage("a command is missing");
  if (std::ranges::count(arguments, "--help") > 0 || std::ranges::count(arguments, "-h") > 0) {
    std::cout << help;
    return exitSuccess;
  }
  if (arguments[0] == "--version") {
    std::cout << "lanewise " LANEWISE_VERSION " (LLVM " LANEWISE_LLVM_VERSION ")\n";
    return exitSuccess;
  }
  for (const auto& [name, command] : commands)
    if (arguments[0] == name)
      return command(arguments.subspan(1));
  return reportUsage("'" + arguments[0] + "' is not a command");
}

} // namespace

int reportFailure(const std::string& message) {
  std::cerr << "lanewise: " << message << "\n";
  return exitFailure;
}

int reportUsage(const std::string& message) {
  reportFailure(message + "; see 'lanewise --help'");
  return exitUsage;
}

} // namespace lanewise::tools

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  const int status = lanewise::tools::run(arguments);
  return std::cout.flush() ? status : lanewise::tools::reportFailure("can't write the output");
}
