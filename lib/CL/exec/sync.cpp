#include "CL/exec/sync.h"

#include "CL/exec/cpu.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <memory>
#include <system_error>

namespace lanewise::exec {
namespace {

void futexWait(std::atomic<uint32_t>& word, uint32_t value, const timespec* timeout = nullptr) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout);
}

void futexWake(std::atomic<uint32_t>& word, int threads) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, threads);
}

} // namespace

Nanoseconds now() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

void Mutex::lockContended() {
  constexpr int spins = 500;
  for (int spin = 0; spin < spins; ++spin) {
    relax();
    uint32_t expected = Free;
    if (state_.load(std::memory_order_relaxed) == Free &&
        state_.compare_exchange_weak(expected, Held, std::memory_order_acquire))
      return;
  }
  while (state_.exchange(HeldWithSleepers, std::memory_order_acquire) != Free)
    futexWait(state_, HeldWithSleepers);
}

void Mutex::wakeOne() {
  futexWake(state_, 1);
}

void Flag::set() {
  if (state_.exchange(Set, std::memory_order_release) == ClearWithSleepers)
    futexWake(state_, INT_MAX);
}

bool Flag::announceSleeper() {
  uint32_t seen = Clear;
  state_.compare_exchange_strong(seen, ClearWithSleepers, std::memory_order_acquire);
  return seen != Set;
}

void Flag::sleep() {
  while (announceSleeper())
    futexWait(state_, ClearWithSleepers);
}

void Flag::sleepFor(Nanoseconds time) {
  const timespec timeout{time.count() / std::nano::den, time.count() % std::nano::den};
  if (announceSleeper())
    futexWait(state_, ClearWithSleepers, &timeout);
}

void Flag::wait() {
  for (const Nanoseconds end = now() + spinTime; !isSet() && now() < end;)
    relax();
  sleep();
}

void startThread(const char* name, std::function<void()> body) {
  // Faults and profiling ticks belong to the thread that causes them.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF})
    sigdelset(&blocked, own);

  struct Start {
    const char* name;
    std::function<void()> body;
  };
  auto start = std::make_unique<Start>(Start{name, std::move(body)});
  auto run = [](void* argument) -> void* {
    const std::unique_ptr<Start> own(static_cast<Start*>(argument));
    pthread_setname_np(pthread_self(), own->name);
    own->body();
    return nullptr;
  };

  // The thread inherits the mask, so there is no moment in which it could take a signal.
  sigset_t original;
  pthread_sigmask(SIG_SETMASK, &blocked, &original);
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, run, start.get());
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start a thread");
  pthread_detach(thread);
  [[maybe_unused]] const Start* const ownedByThread = start.release();
}

void onFork(void (*inChild)()) {
  pthread_atfork(nullptr, nullptr, inChild);
}

} // namespace lanewise::exec
