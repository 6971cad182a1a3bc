// The compiler's last words.
#include "commands.h"

#include <llvm/Support/ErrorHandling.h>

#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <new>

namespace lanewise::tools {
namespace {

/// Clang and LLVM recurse as deeply as the source nests. The kernel keeps this much free below the
/// main stack whatever its limit was at the start.
constexpr rlim_t stackBytes = 96 << 20;

const char* stackTop = nullptr;

[[noreturn]] void die(const char* message, const char* detail = "") {
  for (const char* part : {message, detail, "\n"})
    if (write(STDERR_FILENO, part, std::strlen(part)) < 0)
      break;
  _exit(exitFailure);
}

[[noreturn]] void onOutOfMemory() {
  die("out of memory; LANEWISE_COMPILER_MB sets the limit");
}

void onCrash(int signal, siginfo_t* info, void*) {
  const auto depth = uintptr_t(stackTop) - uintptr_t(info->si_addr);
  if (signal == SIGSEGV && depth < 2 * stackBytes)
    die("stack overflow: the program nests too deeply");
  die("it crashed with SIG", sigabbrev_np(signal));
}

void setLimit(auto resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

} // namespace

ComputeLimit::ComputeLimit(uint64_t seconds, const char* message) {
  static const char* lastWords = nullptr;
  lastWords = message;
  std::signal(SIGVTALRM, [](int) { die(lastWords); });
  const itimerval once{.it_value = {.tv_sec = time_t(seconds)}};
  setitimer(ITIMER_VIRTUAL, &once, nullptr);
}

ComputeLimit::~ComputeLimit() {
  const itimerval never{};
  setitimer(ITIMER_VIRTUAL, &never, nullptr);
}

void guardProcess(uint64_t memoryBytes) {
  stackTop = static_cast<const char*>(__builtin_frame_address(0));
  setLimit(RLIMIT_STACK, stackBytes);
  setLimit(RLIMIT_DATA, memoryBytes);

  std::set_new_handler(onOutOfMemory);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { onOutOfMemory(); });
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { die(reason); });

  static char handlerStack[64 << 10];
  const stack_t stack{handlerStack, 0, sizeof handlerStack};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = onCrash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(signal, &action, nullptr);
}

} // namespace lanewise::tools
