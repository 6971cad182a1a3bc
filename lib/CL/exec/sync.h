// Locks, flags and threads for waits that usually end within microseconds.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

namespace lanewise::exec {

using Nanoseconds = std::chrono::nanoseconds;

/// The monotonic clock that the host and the device share.
Nanoseconds now();

/// How long a thread with nothing to do stays awake. Waking it would cost about as much.
inline constexpr Nanoseconds spinTime = std::chrono::microseconds(100);

/// A lock for short sections. It spins before it sleeps, which std::mutex does not.
class Mutex {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): std::unique_lock calls it.
  bool try_lock() {
    uint32_t expected = Free;
    return state_.compare_exchange_strong(expected, Held, std::memory_order_acquire);
  }
  void lock() {
    if (!try_lock())
      lockContended();
  }
  void unlock() {
    if (state_.exchange(Free, std::memory_order_release) == HeldWithSleepers)
      wakeOne();
  }

private:
  enum : uint32_t { Free, Held, HeldWithSleepers };
  void lockContended();
  void wakeOne();

  std::atomic<uint32_t> state_{Free};
};

/// Set by one thread and awaited by others. A thread that sees it set may destroy it at once.
class Flag {
public:
  bool isSet() const { return state_.load(std::memory_order_acquire) == Set; }
  void set();
  /// Only while no other thread uses the flag.
  void reset() { state_.store(Clear, std::memory_order_relaxed); }

  /// Sleeps until the flag is set.
  void sleep();
  /// Sleeps until the flag is set, or for about this long.
  void sleepFor(Nanoseconds time);
  /// Spins for spinTime, then sleeps.
  void wait();

private:
  enum : uint32_t { Clear, ClearWithSleepers, Set };
  bool announceSleeper();

  std::atomic<uint32_t> state_{Clear};
};

/// Starts a detached thread that receives none of the host's asynchronous signals. `body` must
/// not throw. Throws std::system_error if the system has no thread to give.
void startThread(const char* name, std::function<void()> body);

/// Registers a function that runs in the child of a fork.
void onFork(void (*inChild)());

/// The process's one T, made at first use and never destroyed, since its threads run on while the
/// process exits. The child of a fork has none of those threads, so it gets a new T.
template <typename T>
T& perProcess() {
  static std::atomic<T*> instance{nullptr};
  T* current = instance.load(std::memory_order_acquire);
  if (current) [[likely]]
    return *current;
  onFork([] { instance.store(nullptr, std::memory_order_relaxed); });
  auto* made = new T;
  if (instance.compare_exchange_strong(current, made, std::memory_order_acq_rel))
    return *made;
  delete made;
  return *current;
}

} // namespace lanewise::exec
