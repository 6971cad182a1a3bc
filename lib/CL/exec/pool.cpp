#include "CL/exec/pool.h"

#include "support/settings.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <utility>

namespace lanewise::exec {
namespace {

using namespace std::chrono_literals;

/// Work younger than this is left to the thread that made it: moving it would take as long.
constexpr Nanoseconds pollInterval = 800ns;
/// How long a worker searches on the CPU that the application may want back.
constexpr Nanoseconds surplusSpinTime = 20us;
constexpr Nanoseconds shortestNap = 100us;
constexpr Nanoseconds longestNap = 2ms;
/// A guest looks this far down the ready list, so that a wait costs the same however long that is.
constexpr int guestReach = 8;
/// A thread that joins a job wakes up to this many more.
constexpr unsigned fanOut = 3;
constexpr uint64_t anyTicket = ~uint64_t{0};
/// Bounds the cost of moves where the scheduler keeps undoing them.
constexpr Nanoseconds moveInterval = 500us;
/// Work that comes faster than one piece in this time gains nothing from a second CPU.
constexpr Nanoseconds tinyWork = 3us;
/// Steering costs the waker three system calls, so it ends this many wakes after a shared CPU.
constexpr unsigned wakesToSteer = 32;
/// A thread that submits tasks looks where it is only once in so many, to keep small launches
/// cheap.
constexpr uint64_t ticketsPerLook = 32;

thread_local Worker* currentWorker = nullptr;

template <typename Function>
void isolated(Workspace& workspace, Function function) {
  callIsolated([](void* closure) { (*static_cast<Function*>(closure))(); }, &function,
               workspace.stackTop());
  workspace.trim();
}

} // namespace

void Runner::run(const Loop& loop) {
  if (loop.iterations == 0)
    return;
  if (!workspace_.reserve(loop.scratchBytes))
    throw std::bad_alloc();
  const unsigned seats = std::min<uint64_t>(origin_.placement->threads, loop.iterations);
  if (seats == 1) {
    isolated(workspace_,
             [&] { loop.body(loop.closure, workspace_.scratch(), 0, loop.iterations); });
    return;
  }
  if (seats_.size() < seats)
    seats_ = std::vector<Job::Seat>(seats);
  Job job(loop, std::span(seats_).first(seats));
  pool_.share(*this, job, seats);
}

void Runner::work(Job& job, Job::Seat& seat) {
  isolated(workspace_, [&] { job.work(seat, workspace_.scratch()); });
}

void Runner::adopt(const Origin& origin) {
  origin_ = origin;
  if (worker_)
    worker_->affinity.bind(origin.placement->cpus);
}

// Offering and taking work

uint64_t Pool::issueTicket() {
  const uint64_t ticket = lastTicket_.load(std::memory_order_relaxed) + 1;
  lastTicket_.store(ticket, std::memory_order_relaxed);
  if (!hasOffers())
    oldestTicket_.store(ticket, std::memory_order_relaxed);
  return ticket;
}

void Pool::updateOldest() {
  uint64_t oldest = firstReady_ ? firstReady_->ticket_ : 0;
  if (offers_ && (oldest == 0 || offers_->ticket < oldest))
    oldest = offers_->ticket;
  oldestTicket_.store(oldest, std::memory_order_relaxed);
}

uint64_t Pool::poll(const Flag* done) const {
  const uint64_t last = lastTicket_.load(std::memory_order_relaxed);
  for (const Nanoseconds end = now() + pollInterval; now() < end; relax())
    if (done && done->isSet())
      return 0;
  const uint64_t oldest = oldestTicket_.load(std::memory_order_relaxed);
  return oldest != 0 && oldest <= last ? last : 0;
}

void Pool::submit(Task& task) noexcept {
  Lock lock(mutex_);
  task.ticket_ = issueTicket();
  task.nextReady_ = nullptr;
  (lastReady_ ? lastReady_->nextReady_ : firstReady_) = &task;
  lastReady_ = &task;
  if (task.ticket_ % ticketsPerLook == 0)
    spread(lock);
  recruit(lock);
}

void Pool::share(Runner& runner, Job& job, unsigned seats) {
  Offer offer{job, runner.origin_, seats - 1};
  Lock lock(mutex_);
  const unsigned cpu = sched_getcpu();
  const bool settled = !runner.worker_ && cpu == applicationCpu_ && !occupancy_.tenantOf(cpu);
  const bool crowded = !settled && locate(cpu);
  Job::Seat& own = seating_.take(job, cpu);
  offer.ticket = issueTicket();
  Offer** end = &offers_;
  while (*end)
    end = &(*end)->next;
  *end = &offer;
  recruit(lock);
  // The others can work while this thread waits for its new CPU.
  if (crowded) {
    lock.lock();
    spread(lock);
    lock.unlock();
  }

  runner.work(job, own);

  lock.lock();
  unlist(offer);
  offer.withdrawn = true;
  const bool helped = offer.helpers != 0;
  lock.unlock();
  if (helped)
    offer.helpersLeft.wait();
}

void Pool::unlist(Offer& offer) {
  for (Offer** link = &offers_; *link; link = &(*link)->next)
    if (*link == &offer) {
      *link = offer.next;
      updateOldest();
      return;
    }
}

bool Pool::takeWork(Lock& lock, Runner& runner, const Interest* interest, uint64_t lastTicket) {
  auto suits = [&](const Origin& origin, uint64_t ticket) {
    return ticket <= lastTicket && (!interest || interest->covers(origin));
  };
  Offer* offer = offers_;
  while (offer && !suits(offer->origin, offer->ticket))
    offer = offer->next;
  Task* before = nullptr;
  Task* task = firstReady_;
  for (int reach = guestReach; task && !suits(task->origin, task->ticket_); --reach) {
    before = task;
    task = reach > 1 ? task->nextReady_ : nullptr;
  }
  if (!task && !offer)
    return false;

  searching_ -= !interest;
  if (task && (!offer || task->ticket_ < offer->ticket)) {
    (before ? before->nextReady_ : firstReady_) = task->nextReady_;
    if (lastReady_ == task)
      lastReady_ = before;
    updateOldest();
    recruit(lock);
    runTasks(runner, task, interest);
    lock.lock();
  } else {
    help(lock, runner, *offer);
  }
  searching_ += !interest;
  return true;
}

void Pool::runTasks(Runner& runner, Task* task, const Interest* interest) {
  while (task) {
    if (interest && !interest->covers(task->origin)) {
      submit(*task);
      return;
    }
    runner.adopt(task->origin);
    {
      // A native kernel, which has no stream, could see a narrowed affinity or pass it on.
      const Lock frozen =
          runner.worker_ && !task->origin.stream ? runner.worker_->affinity.freeze() : Lock();
      task = task->run(runner);
    }
    // A worker lets other streams have their turn.
    if (task && !interest && hasOffers()) {
      submit(*task);
      return;
    }
  }
}

void Pool::help(Lock& lock, Runner& runner, Offer& offer) {
  Job::Seat& seat = seating_.take(offer.job, sched_getcpu());
  ++offer.helpers;
  if (--offer.freeSeats == 0)
    unlist(offer);
  recruit(lock, std::clamp(offer.freeSeats, 1U, fanOut));

  // Without memory this thread stays out, and the others steal its share.
  if (offer.job.hasWork() && runner.workspace_.reserve(offer.job.loop().scratchBytes)) {
    runner.adopt(offer.origin);
    runner.work(offer.job, seat);
  }

  lock.lock();
  unlist(offer);
  if (--offer.helpers == 0 && offer.withdrawn)
    offer.helpersLeft.set();
}

// Guests

Runner* Pool::borrowRunner() noexcept {
  if (freeRunners_.empty()) {
    try {
      freeRunners_.reserve(guestRunners_.size() + 1);
      return &guestRunners_.emplace_back(*this);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }
  Runner* const runner = freeRunners_.back();
  freeRunners_.pop_back();
  return runner;
}

void Pool::wait(Flag& done, const Interest& interest, Task* first) noexcept {
  Lock lock(mutex_);
  Runner* const runner = borrowRunner();
  const Interest wanted = runner ? interest : Interest{};
  ++awakeGuests_;
  if (first) {
    lock.unlock();
    runner ? runTasks(*runner, first, &wanted) : submit(*first);
    lock.lock();
  }

  // With one thread, spinning would only hold up the worker.
  const Nanoseconds patience = threads_ > 1 && runner ? spinTime : 0ns;
  Nanoseconds end{};
  for (uint64_t examined = anyTicket; runner && !done.isSet();) {
    if (takeWork(lock, *runner, &wanted, examined)) {
      examined = anyTicket;
      continue;
    }
    if (examined == anyTicket) {
      examined = 0;
      end = now() + patience;
    }
    spread(lock);
    lock.unlock();
    uint64_t ripe = 0;
    while (ripe <= examined && !done.isSet() && now() < end)
      ripe = poll(&done);
    lock.lock();
    if (ripe <= examined)
      break;
    examined = ripe;
  }

  if (runner)
    freeRunners_.push_back(runner);
  --awakeGuests_;
  if (done.isSet())
    return;
  ++sleepingGuests_;
  recruit(lock);
  done.sleep();
  lock.lock();
  --sleepingGuests_;
  spread(lock);
}

// Keeping threads apart

unsigned Pool::reservedCpu() const {
  // With every worker awake, the last stands in for the application.
  return awakeLimit() < threads_ && awake_ < threads_ ? applicationCpu_ : Occupancy::nowhere;
}

Worker* Pool::locate(unsigned cpu) {
  if (!spreads_)
    return nullptr;
  if (Worker* const self = currentWorker)
    return occupancy_.claim(*self, cpu) && cpu != reservedCpu() ? nullptr : self;
  applicationCpu_ = cpu;
  return awake_ < threads_ ? static_cast<Worker*>(occupancy_.tenantOf(cpu)) : nullptr;
}

void Pool::spread(Lock& lock) {
  if (Worker* const crowded = locate(sched_getcpu()))
    move(lock, *crowded);
}

void Pool::measureLoad(Lock& lock) {
  if (!load_.wantsCount(now()))
    return;
  const unsigned ours = awake_ + (sleepingGuests_ == 0 ? std::max(awakeGuests_, 1U) : awakeGuests_);
  lock.unlock();
  const unsigned runnable = runnableThreads();
  lock.lock();
  load_.note(runnable, ours);
}

void Pool::move(Lock& lock, Worker& worker) {
  const Nanoseconds elapsed = now() - worker.lastCrowded;
  if (elapsed < moveInterval)
    return;
  worker.lastCrowded += elapsed;
  const uint64_t ticket = lastTicket_.load(std::memory_order_relaxed);
  const int64_t offered = ticket - std::exchange(worker.ticketWhenCrowded, ticket);
  if (offered * tinyWork > elapsed) {
    worker.steeredWakes = 0;
    return;
  }
  worker.steeredWakes = wakesToSteer;
  measureLoad(lock);
  if (load_.isFull())
    return;
  const CpuMask taken = occupancy_.taken(reservedCpu());
  occupancy_.release(worker);
  lock.unlock();
  worker.affinity.steer(taken);
  lock.lock();
  if (&worker == currentWorker)
    occupancy_.claim(worker, sched_getcpu());
}

bool Pool::mustGiveWay(const Worker& worker) const {
  return spreads_ && worker.affinity.home() == reservedCpu();
}

std::optional<unsigned> Pool::homeOfNextWorker() const {
  const CpuList& cpus = limits().cpus;
  if (!support::settings().pin || cpus.empty())
    return std::nullopt;
  // Counting from the application's CPU keeps processes with few threads each from piling up.
  const size_t next = std::ranges::upper_bound(cpus, firstCpu_) - cpus.begin();
  return cpus[(next + workers_.size()) % cpus.size()];
}

// Workers

void Pool::start() {
  const Lock lock(mutex_);
  if (workers_.empty())
    addWorker();
}

void Pool::addWorker() {
  Worker& worker = workers_.emplace_back(*this, homeOfNextWorker());
  worker.nap = shortestNap;
  try {
    startThread("lanewise", [this, &worker] { serve(worker); });
  } catch (...) {
    workers_.pop_back();
    throw;
  }
}

unsigned Pool::awakeLimit() const {
  return sleepingGuests_ != 0 && awakeGuests_ == 0 ? threads_ : threads_ - 1;
}

Worker* Pool::restingWorker() noexcept {
  // The last worker to be roused is the one that stands in for the application.
  const bool last = awake_ + 1 >= threads_;
  Worker* inTheWay = nullptr;
  for (Worker& worker : workers_) {
    if (!worker.resting)
      continue;
    if (last || !mustGiveWay(worker))
      return &worker;
    inTheWay = &worker;
  }
  try {
    addWorker();
    return &workers_.back();
  } catch (const std::exception&) {
    return inTheWay;
  }
}

void Pool::rouse(Worker& worker) {
  worker.resting = false;
  ++awake_;
  ++searching_;
  if (watcher_ == &worker)
    watcher_ = nullptr;
}

void Pool::recruit(Lock& lock, unsigned wanted) noexcept {
  if (!hasOffers() || searching_ >= wanted) {
    lock.unlock();
    return;
  }
  callWorkers(lock, wanted);
}

[[gnu::noinline]] void Pool::callWorkers(Lock& lock, unsigned wanted) noexcept {
  std::array<Worker*, fanOut> called{};
  size_t count = 0;
  while (searching_ < wanted && awake_ < awakeLimit()) {
    if (!currentWorker)
      applicationCpu_ = sched_getcpu();
    Worker* const worker = restingWorker();
    if (!worker)
      break;
    rouse(*worker);
    called[count++] = worker;
  }
  if (searching_ == 0 && !watcher_ && awake_ < threads_) {
    watcher_ = restingWorker();
    if (watcher_)
      called[count++] = watcher_;
  }
  count == 0 ? lock.unlock() : wake(lock, std::span(called).first(count));
}

[[gnu::noinline]] void Pool::wake(Lock& lock, std::span<Worker* const> workers) {
  bool steers = false;
  for (Worker* worker : workers)
    if (!worker->resting && worker->steeredWakes != 0) {
      --worker->steeredWakes;
      steers = true;
    }
  std::optional<CpuMask> taken;
  if (steers && !load_.isFull())
    taken = occupancy_.taken(reservedCpu());
  lock.unlock();
  for (Worker* worker : workers)
    taken ? worker->affinity.steer(*taken, &worker->alarm) : worker->alarm.set();
}

void Pool::serve(Worker& self) {
  currentWorker = &self;
  self.affinity.attach();
  Lock lock(mutex_);
  for (;;) {
    rest(lock, self);
    const Nanoseconds begin = now();
    search(lock, self);
    if (now() - begin > 2 * spinTime)
      self.nap = shortestNap;
    self.resting = true;
    --awake_;
    --searching_;
    occupancy_.release(self);
    if (hasOffers() && !watcher_)
      watcher_ = &self;
    if (mustGiveWay(self)) {
      recruit(lock);
      lock.lock();
    }
  }
}

void Pool::rest(Lock& lock, Worker& self) {
  while (self.resting) {
    const bool watching = watcher_ == &self;
    const uint64_t last = lastTicket_.load(std::memory_order_relaxed);
    self.alarm.reset();
    lock.unlock();
    watching ? self.alarm.sleepFor(self.nap) : self.alarm.sleep();
    lock.lock();
    if (!watching || watcher_ != &self)
      continue;
    self.nap = std::min(2 * self.nap, longestNap);
    const uint64_t oldest = oldestTicket_.load(std::memory_order_relaxed);
    if (oldest != 0 && (oldest <= last || awakeGuests_ == 0)) {
      rouse(self);
    } else if (lastTicket_.load(std::memory_order_relaxed) == last) {
      watcher_ = nullptr;
      self.nap = shortestNap;
    }
  }
}

void Pool::search(Lock& lock, Worker& self) {
  for (;;) {
    spread(lock);
    if (self.steeredWakes != 0 && !hasOffers())
      measureLoad(lock);
    const bool surplus = awake_ > awakeLimit();
    const uint64_t last = lastTicket_.load(std::memory_order_relaxed);
    uint64_t ripe = 0;
    // A backlog is taken at once.
    if (firstReady_ && (firstReady_ != lastReady_ || offers_ || threads_ == 1)) {
      ripe = last;
    } else if (threads_ > 1) {
      lock.unlock();
      const Nanoseconds end = now() + (surplus ? surplusSpinTime : spinTime);
      for (unsigned polls = 1; (ripe = poll(nullptr)) == 0 && now() < end; ++polls)
        if (polls % 32 == 0)
          sched_yield();
      lock.lock();
    }
    if (ripe != 0 && takeWork(lock, self.runner, nullptr, ripe)) {
      if ((awake_ > awakeLimit() && awakeGuests_ != 0) || mustGiveWay(self))
        return;
      continue;
    }
    // While work keeps coming, one worker stays up, so that nobody pays for waking it.
    const bool busy = lastTicket_.load(std::memory_order_relaxed) != last && searching_ == 1;
    if (awake_ > awakeLimit() || mustGiveWay(self) || !(ripe != 0 || busy || hasOffers()))
      return;
  }
}

} // namespace lanewise::exec
