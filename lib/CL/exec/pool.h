// The threads that run commands.
//
// Two kinds of thread take work: the pool's own workers, and guests, which are the application's
// threads while they wait. Work is either a task or a seat at a running task's loop. Workers leave
// new work alone for about a microsecond, so a small launch that is waited for at once begins and
// ends on the application's thread.
//
// One CPU is left to the application unless it is asleep in a wait. If work then finds no thread,
// a resting worker keeps watch, and steps in after a short nap.
#pragma once

#include "CL/exec/job.h"
#include "CL/exec/workspace.h"

#include <deque>
#include <mutex>

namespace lanewise::exec {

class Pool;
class Runner;

/// Where a piece of work comes from.
struct Origin {
  /// Identifies a sequence of tasks. Guests never run work that has none.
  const void* stream = nullptr;
  uint64_t position = 0;
  const Placement* placement = nullptr;
};

/// The work that a guest's wait depends on. It runs nothing else, which could outlast its wait or
/// even be waiting for the guest itself.
struct Interest {
  const void* stream = nullptr;
  uint64_t first = 0;
  uint64_t last = 0;

  bool covers(const Origin& origin) const {
    return stream && origin.stream == stream && first <= origin.position && origin.position <= last;
  }
};

class Task {
public:
  /// Does the work, after which the pool forgets the task. Returns a task that became ready and
  /// has not been submitted, if there is one.
  virtual Task* run(Runner& runner) noexcept = 0;

  Origin origin;

protected:
  ~Task() = default;

private:
  friend class Pool;
  Task* nextReady_ = nullptr;
  uint64_t ticket_ = 0;
};

/// What a thread holds while it works for the pool.
class Runner {
public:
  Runner(Pool& pool, unsigned seat) : pool_(pool), seat_(seat) {}

  /// Calls `body(scratch, first, last)` on ranges that cover [0, iterations), on as many of the
  /// current task's threads as come to help, and returns when all have ended. The body runs on a
  /// stack of the pool's, in the default floating-point environment, and must not throw. Throws
  /// std::bad_alloc, having run nothing, if there is no memory for a stack or the scratch.
  template <typename Body>
  void forEach(uint64_t iterations, uint64_t scratchBytes, const Body& body) {
    auto call = [](const void* closure, void* scratch, uint64_t first, uint64_t last) {
      (*static_cast<const Body*>(closure))(scratch, first, last);
    };
    run({call, &body, iterations, scratchBytes});
  }

private:
  friend class Pool;
  void run(const Loop& loop);
  void work(Job& job, Job::Seat& seat);
  void adopt(const Origin& origin);

  Pool& pool_;
  unsigned seat_;
  Origin origin_;
  Workspace workspace_;
  std::vector<Job::Seat> seats_;
  /// A worker's present binding. Empty for the whole machine.
  CpuList binding_;
};

class Pool {
public:
  static Pool& instance() { return perProcess<Pool>(); }

  /// Makes sure of one worker, so that submitted tasks end. Throws if that is not possible.
  void start();

  void submit(Task& task) noexcept;

  /// Returns when `done` is set, and meanwhile runs the work that `interest` covers. `first`, if
  /// given, is a task that is ready and has not been submitted.
  void wait(Flag& done, const Interest& interest, Task* first = nullptr) noexcept;

private:
  friend class Runner;
  using Lock = std::unique_lock<Mutex>;

  struct Worker {
    Worker(Pool& pool, unsigned seat) : runner(pool, seat) {}
    Runner runner;
    Flag alarm;
    bool resting = true;
    Nanoseconds nap{};
  };

  /// A job, as others see it while it has free seats.
  struct Offer {
    Job& job;
    Origin origin;
    unsigned freeSeats;
    unsigned helpers = 0;
    bool withdrawn = false;
    Flag helpersLeft;
    uint64_t ticket = 0;
    Offer* next = nullptr;
  };

  // A null `interest` stands for a worker, which takes any work.
  bool takeWork(Lock& lock, Runner& runner, const Interest* interest, uint64_t lastTicket);
  void runTasks(Runner& runner, Task* task, const Interest* interest);
  void help(Lock& lock, Runner& runner, Offer& offer);
  void share(Runner& runner, Job& job, unsigned seats);
  void unlist(Offer& offer);
  uint64_t issueTicket();
  void updateOldest();
  bool hasOffers() const { return oldestTicket_.load(std::memory_order_relaxed) != 0; }
  /// Waits for a moment. Returns the last ticket issued before that if work so old is still on
  /// offer, and else 0.
  uint64_t poll(const Flag* done) const;

  void serve(Worker& self);
  void search(Lock& lock, Worker& self);
  void rest(Lock& lock, Worker& self);
  void rouse(Worker& worker);
  /// Finds up to `wanted` searching workers if anything is on offer, and releases the lock.
  void recruit(Lock& lock, unsigned wanted = 1) noexcept;
  Worker* restingWorker() noexcept;
  void addWorker();
  unsigned awakeLimit() const;

  Runner* borrowRunner() noexcept;

  const unsigned threads_ = limits().threads;

  alignas(cacheLineBytes) Mutex mutex_;
  Task* firstReady_ = nullptr;
  Task* lastReady_ = nullptr;
  Offer* offers_ = nullptr;
  /// Workers that are working or searching, and those of them that are searching.
  unsigned awake_ = 0;
  unsigned searching_ = 0;
  unsigned awakeGuests_ = 0;
  unsigned sleepingGuests_ = 0;
  Worker* watcher_ = nullptr;
  std::deque<Worker> workers_;
  std::deque<Runner> guestRunners_;
  std::vector<Runner*> freeRunners_;

  // Work is numbered as it is offered. These are written under the lock, and polled without it.
  alignas(cacheLineBytes) std::atomic<uint64_t> lastTicket_{0};
  /// 0 if nothing is on offer.
  std::atomic<uint64_t> oldestTicket_{0};
};

} // namespace lanewise::exec
