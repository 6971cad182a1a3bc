// The threads that run commands.
//
// Two kinds of thread take work: the pool's own workers, and guests, which are the application's
// threads while they wait. Work is either a task or a seat at a running task's loop. Workers leave
// new work alone for about a microsecond, so a small launch that is waited for at once begins and
// ends on the application's thread.
//
// One CPU is left to the application unless it is asleep in a wait. If work then finds no thread,
// a resting worker keeps watch, and steps in after a short nap.
//
// A worker that is found on the CPU of another, or of the application, is moved to a vacant one. A
// pinned worker can't move, so it rests, and the one whose CPU is vacant takes over. If other
// programs fill the machine, nobody moves: threads that take turns on one CPU then do better than
// threads that wait for each other through the time slices of strangers.
#pragma once

#include "CL/exec/affinity.h"
#include "CL/exec/job.h"
#include "CL/exec/load.h"
#include "CL/exec/workspace.h"

#include <unistd.h>

#include <deque>
#include <mutex>

namespace lanewise::exec {

class Pool;
class Runner;
struct Worker;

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
  explicit Runner(Pool& pool, Worker* worker = nullptr) : pool_(pool), worker_(worker) {}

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
  /// Null for a guest.
  Worker* worker_;
  Origin origin_;
  Workspace workspace_;
  std::vector<Job::Seat> seats_;
};

/// One of the pool's own threads.
struct Worker : Occupancy::Tenant {
  Worker(Pool& pool, std::optional<unsigned> home) : runner(pool, this), affinity(home) {}
  Runner runner;
  Affinity affinity;
  Flag alarm;
  bool resting = true;
  Nanoseconds nap{};
  /// The time, and the pool's last ticket, when moving it was last considered.
  Nanoseconds lastCrowded{};
  uint64_t ticketWhenCrowded = 0;
  /// How many more times it is steered as it wakes.
  unsigned steeredWakes = 0;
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
  // These release the lock too.
  void callWorkers(Lock& lock, unsigned wanted) noexcept;
  void wake(Lock& lock, std::span<Worker* const> workers);
  Worker* restingWorker() noexcept;
  void addWorker();
  unsigned awakeLimit() const;

  /// The CPU that workers should leave to the application now, or nowhere.
  unsigned reservedCpu() const;
  /// Notes that the calling thread is on `cpu`. Returns a worker that should leave it, if any.
  Worker* locate(unsigned cpu);
  /// Moves a worker off the calling thread's CPU if that is shared. May release the lock meanwhile.
  void spread(Lock& lock);
  /// Updates load_ if that is due. May release the lock meanwhile.
  void measureLoad(Lock& lock);
  void move(Lock& lock, Worker& worker);
  /// Whether a pinned worker is in the application's way.
  bool mustGiveWay(const Worker& worker) const;
  std::optional<unsigned> homeOfNextWorker() const;

  Runner* borrowRunner() noexcept;

  const unsigned threads_ = limits().threads;
  /// Whether there are several threads, and a CPU for each.
  const bool spreads_ = threads_ > 1 && threads_ <= limits().cpus.size();
  const unsigned firstCpu_ = sched_getcpu();

  alignas(cacheLineBytes) Mutex mutex_;
  Task* firstReady_ = nullptr;
  Task* lastReady_ = nullptr;
  Offer* offers_ = nullptr;
  /// Workers that are working or searching, and those of them that are searching.
  unsigned awake_ = 0;
  unsigned searching_ = 0;
  unsigned awakeGuests_ = 0;
  unsigned sleepingGuests_ = 0;
  /// Where one of the application's threads last called the pool.
  unsigned applicationCpu_ = Occupancy::nowhere;
  Worker* watcher_ = nullptr;
  Occupancy occupancy_{limits().cpus};
  Load load_{unsigned(sysconf(_SC_NPROCESSORS_ONLN))};
  Seating seating_{limits().cpus};
  std::deque<Worker> workers_;
  std::deque<Runner> guestRunners_;
  std::vector<Runner*> freeRunners_;

  // Work is numbered as it is offered. These are written under the lock, and polled without it.
  alignas(cacheLineBytes) std::atomic<uint64_t> lastTicket_{0};
  /// 0 if nothing is on offer.
  std::atomic<uint64_t> oldestTicket_{0};
};

} // namespace lanewise::exec
