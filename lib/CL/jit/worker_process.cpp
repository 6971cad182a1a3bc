#include "CL/jit/worker_process.h"

#include "CL/jit/process_state.h"
#include "config.h"
#include "protocol/messages.h"
#include "support/settings.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <semaphore>
#include <thread>

// glibc's other name for clone(). The sanitizers intercept that one and mistake it for a fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace lanewise::jit {
namespace {

constexpr size_t longestExplanation = 4000;

[[noreturn]] void failToStart(int error) {
  throw WorkerFailure("can't start the compiler " + workerPath() + ": " +
                      std::generic_category().message(error));
}

support::Descriptor keep(support::Descriptor file) {
  file = std::move(file).kept();
  if (!file)
    failToStart(errno);
  return file;
}

/// Whether orphans become this process's children, as they do for a container's first process.
bool adoptsOrphans() {
  int isSubreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &isSubreaper);
  return isSubreaper != 0 || getpid() == 1;
}

/// Starts the worker with nothing of the host's: no descriptors, signal state or terminal, and of
/// the environment only the library path.
class Spawn {
public:
  Spawn(int socket, int output, Priority priority) {
    if (const char* path = secure_getenv("LD_LIBRARY_PATH"))
      libraryPath_ = std::string("LD_LIBRARY_PATH=") + path;
    posix_spawn_file_actions_init(&actions_);
    if (posix_spawn_file_actions_adddup2(&actions_, socket, STDIN_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions_, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions_, output, STDERR_FILENO) ||
        posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1))
      error_ = ENOMEM;
    sigset_t signals;
    posix_spawnattr_init(&attributes_);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    // Linux may share time out among sessions first, so an idle worker stays in the host's.
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                               (priority == Priority::Idle ? POSIX_SPAWN_SETPGROUP
                                                                           : POSIX_SPAWN_SETSID));
  }
  Spawn(const Spawn&) = delete;
  ~Spawn() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  /// A go-between starts the worker. It shares our memory, so it is cheap however large the host
  /// is, and it has no exit signal, so the host's wait() doesn't report it. It then ends, which
  /// leaves the worker an orphan. Where the host would adopt that, it lives as long as the worker
  /// instead, and a thread waits for it.
  static pid_t run(const std::shared_ptr<Spawn>& spawn) {
    if (spawn->error_ == 0) {
      const SignalsBlocked blocked;
      if (spawn->staysParent_)
        startThread([spawn] { spawn->runGoBetween(); });
      else
        spawn->runGoBetween();
      spawn->started_.acquire();
    }
    if (spawn->error_ != 0)
      failToStart(spawn->error_);
    return spawn->worker_;
  }

private:
  static void startThread(const std::function<void()>& body) {
    try {
      std::thread(body).detach();
    } catch (const std::system_error& error) {
      failToStart(error.code().value());
    }
  }

  void runGoBetween() {
    const pid_t goBetween =
        __clone(startWorker, stack_.data() + stack_.size(), CLONE_VM | CLONE_VFORK, this);
    if (goBetween < 0)
      error_ = errno;
    else
      waitpid(goBetween, nullptr, __WCLONE);
    started_.release();
  }

  static int startWorker(void* context) {
    Spawn& spawn = *static_cast<Spawn*>(context);
    const char* arguments[] = {spawn.path_, protocol::workerCommand, LANEWISE_VERSION,
                               spawn.memoryCap_.c_str(), nullptr};
    char* environment[] = {spawn.libraryPath_.empty() ? nullptr : spawn.libraryPath_.data(),
                           nullptr};
    spawn.error_ = posix_spawn(&spawn.worker_, spawn.path_, &spawn.actions_, &spawn.attributes_,
                               const_cast<char**>(arguments), environment);
    if (spawn.error_ == 0 && spawn.staysParent_) {
      // Its copies of the host's descriptors would keep their files open, and the worker alive.
      closefrom(0);
      spawn.started_.release();
      syscall(SYS_wait4, spawn.worker_, nullptr, 0, nullptr);
    }
    return 0;
  }

  bool staysParent_ = adoptsOrphans();
  std::vector<char> stack_ = std::vector<char>(256 << 10);
  std::counting_semaphore<2> started_{0};
  const char* path_ = workerPath().c_str();
  std::string memoryCap_ = std::to_string(support::settings().compilerMemoryBytes);
  std::string libraryPath_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  pid_t worker_ = 0;
  int error_ = 0;
};

// The library may have been loaded by a relative path, which means nothing once the host has
// changed its directory.
[[gnu::constructor]] void findWorkerOnLoad() {
  workerPath();
}

} // namespace

const std::string& workerPath() {
  static const auto* const path = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&workerPath), &self);
    std::error_code ignored;
    const auto library = std::filesystem::canonical(self.dli_fname ? self.dli_fname : "", ignored);
    return new std::string((library.parent_path() / LANEWISE_WORKER_PATH).lexically_normal());
  }();
  return *path;
}

WorkerProcess::WorkerProcess(Priority priority) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    failToStart(errno);
  support::Descriptor theirs(ends[1]);
  socket_ = keep(support::Descriptor(ends[0]));
  theirs = keep(std::move(theirs));
  output_ = keep(support::Descriptor(memfd_create("lanewise-worker", MFD_CLOEXEC)));
  id_ = Spawn::run(std::make_shared<Spawn>(theirs.get(), output_.get(), priority));
  if (id_ > 0 && priority == Priority::Idle) {
    const sched_param none{};
    sched_setscheduler(id_, SCHED_IDLE, &none);
  } else if (id_ > 0 && priority == Priority::Low) {
    constexpr int niceness = 12;
    setpriority(PRIO_PROCESS, id_, std::max(getpriority(PRIO_PROCESS, 0), niceness));
    std::ofstream("/proc/" + std::to_string(id_) + "/autogroup") << niceness;
  }
}

bool WorkerProcess::isAlive() const {
  pollfd request{socket_.get(), POLLIN | POLLRDHUP, 0};
  return TEMP_FAILURE_RETRY(poll(&request, 1, 0)) == 0;
}

std::string WorkerProcess::exchange(std::string_view request) {
  const support::Settings& settings = support::settings();
  const auto deadline =
      support::Deadline::clock::now() + std::chrono::seconds(settings.compilerSeconds);
  errno = 0;
  if (support::sendMessage(socket_, request, deadline)) {
    if (auto reply = support::receiveMessage(socket_, settings.compilerMemoryBytes, deadline)) {
      hasAnswered_ = true;
      return std::move(*reply);
    }
  }

  // A socket that closes with data unread resets its other end.
  if ((hasAnswered_ && (errno == EPIPE || errno == ECONNRESET)) || !socket_)
    throw WorkerGone();
  if (support::Deadline::clock::now() >= deadline) {
    // Its end of the socket is still open, so the id is still its own.
    if (id_ > 0 && isAlive())
      kill(id_, SIGKILL);
    throw WorkerFailure("the compiler took more than " + std::to_string(settings.compilerSeconds) +
                        " s and was stopped; LANEWISE_COMPILER_SECONDS sets this limit");
  }
  std::string output = support::readFile(output_).value_or("").substr(0, longestExplanation);
  output.erase(output.find_last_not_of('\n') + 1);
  throw WorkerFailure(output.empty() ? "the compiler was killed before it answered"
                                     : "the compiler stopped: " + output);
}

} // namespace lanewise::jit
