// Answers the driver's requests until it hangs up.
#include "commands.h"
#include "compiler/target/target.h"
#include "config.h"
#include "jobs.h"
#include "support/files.h"
#include "support/wire.h"

#include <llvm/ADT/StringMap.h>

#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

using namespace llvm;

namespace lanewise::tools {
namespace {

constexpr int driverSocket = STDIN_FILENO;

/// Ends the process as soon as the driver's end of the socket closes, even in the middle of a job.
void exitWithDriver() {
  std::signal(SIGIO, [](int) {
    const int error = errno;
    pollfd request{driverSocket, POLLRDHUP, 0};
    if (poll(&request, 1, 0) > 0)
      _exit(exitSuccess);
    errno = error;
  });
  fcntl(driverSocket, F_SETOWN, getpid());
  fcntl(driverSocket, F_SETFL, O_ASYNC);
  raise(SIGIO);
}

/// This executable and its LLVM, Clang and translator libraries, which can be upgraded one by one.
std::vector<protocol::Dependency> listToolchain() {
  std::error_code ignored;
  std::vector<std::string> paths{std::filesystem::read_symlink("/proc/self/exe", ignored)};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* list) {
        const StringRef path = library->dlpi_name;
        if (path.contains("/libLLVM") || path.contains("/libclang"))
          static_cast<std::vector<std::string>*>(list)->push_back(path.str());
        return 0;
      },
      &paths);
  std::vector<protocol::Dependency> dependencies;
  dependencies.reserve(paths.size());
  for (const std::string& path : paths)
    dependencies.push_back({path, protocol::Dependency::Kind::Stamp, support::fileStamp(path)});
  return dependencies;
}

/// Code for a CPU with instructions that this one lacks would kill the host.
Error checkRunsHere(const compiler::Target& target, const std::string& cpu) {
  if (const std::string feature = target.featureMissingOnHost(); !feature.empty())
    return createStringError("'" + cpu + "' has " + feature + ", which this CPU lacks");
  return Error::success();
}

class Worker {
public:
  protocol::Reply answer(const protocol::Request& request) {
    protocol::Reply reply{.status = abi::BuildStatus::Success, .dependencies = toolchain_};
    if (Error error = doJob(request, reply))
      reply = {.log = "error: " + toString(std::move(error)) + "\n"};
    return reply;
  }

private:
  /// One driver always asks for the same CPU.
  Error prepareTarget(const std::string& cpu) {
    if (target_)
      return Error::success();
    auto target = compiler::Target::create(cpu);
    Error error = target && !cpu.empty() ? checkRunsHere(**target, cpu) : target.takeError();
    if (error)
      return createStringError("bad LANEWISE_CPU: " + toString(std::move(error)));
    target_ = std::move(*target);
    return Error::success();
  }

  Error doJob(const protocol::Request& request, protocol::Reply& reply) {
    if (Error error = prepareTarget(request.cpu))
      return error;
    const abi::FeatureSet features(request.disabled);
    const Device device{*target_, features};
    switch (request.kind) {
    case protocol::JobKind::Build:
      if (const auto job = support::decode<protocol::BuildJob>(request.job)) {
        // If the host's directory is gone, relative paths find nothing in /proc either.
        if (chdir(request.directory.c_str()) != 0 && chdir("/proc") != 0)
          reply.repeatable = false;
        const protocol::BuiltProgram program = buildProgram(*job, device, reply);
        if (reply.status == abi::BuildStatus::Success)
          reply.answer = support::encode(program);
        return Error::success();
      }
      break;
    case protocol::JobKind::Kernel:
      if (const auto job = support::decode<protocol::KernelJob>(request.job)) {
        auto code = generateKernel(*job, request.attachment, device, CodeFormat::Object);
        if (code)
          reply.answer = support::encode(*code);
        return code.takeError();
      }
      break;
    case protocol::JobKind::Probe:
      return probeBfloat16(*target_);
    }
    return createStringError("the driver's request is damaged");
  }

  std::vector<protocol::Dependency> toolchain_ = listToolchain();
  std::unique_ptr<compiler::Target> target_;
};

} // namespace

int runWorker(Arguments arguments) {
  uint64_t memoryBytes = 0;
  if (arguments.size() != 2 || StringRef(arguments[1]).getAsInteger(10, memoryBytes))
    return reportUsage("only the driver starts a worker");
  if (arguments[0] != LANEWISE_VERSION)
    return reportFailure("it has version " LANEWISE_VERSION ", but the driver has " + arguments[0]);
  guardProcess(memoryBytes);
  exitWithDriver();
  // Jobs free all that they allocate. Keeping some of it spares the next one its page faults.
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);

  Worker worker;
  const support::Descriptor driver(driverSocket);
  while (const auto message = support::receiveMessage(driver, UINT64_MAX)) {
    const auto request = support::decode<protocol::Request>(*message);
    if (!request)
      return reportFailure("the driver's request is damaged");
    const std::string reply = support::encode(worker.answer(*request));
    // An idle worker holds no folder, and the output of a job that ended well explains nothing.
    if (chdir("/") == 0 && ftruncate(STDERR_FILENO, 0) == 0)
      lseek(STDERR_FILENO, 0, SEEK_SET);
    if (!support::sendMessage(driver, reply))
      break;
  }
  return exitSuccess;
}

} // namespace lanewise::tools
