#include "CL/exec/pool.h"

#include <sched.h>

#include <algorithm>
#include <array>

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
  const CpuList& cpus = origin.placement->cpus;
  if (cpus == binding_)
    return;
  try {
    binding_ = cpus;
    bindThread(cpus.empty() ? limits().cpus : cpus);
  } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the work runs on any CPU.
  }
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
  recruit(lock);
}

void Pool::share(Runner& runner, Job& job, unsigned seats) {
  Offer offer{job, runner.origin_, seats - 1};
  Job::Seat& own = job.takeSeat(runner.seat_);
  Lock lock(mutex_);
  offer.ticket = issueTicket();
  Offer** end = &offers_;
  while (*end)
    end = &(*end)->next;
  *end = &offer;
  recruit(lock);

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
    task = task->run(runner);
    // A worker lets other streams have their turn.
    if (task && !interest && hasOffers()) {
      submit(*task);
      return;
    }
  }
}

void Pool::help(Lock& lock, Runner& runner, Offer& offer) {
  Job::Seat& seat = offer.job.takeSeat(runner.seat_);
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
      return &guestRunners_.emplace_back(*this, 0);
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
}

// Workers

void Pool::start() {
  const Lock lock(mutex_);
  if (workers_.empty())
    addWorker();
}

void Pool::addWorker() {
  // Seat 0 is the guests', so it goes to the last worker, which stands in for them.
  Worker& worker = workers_.emplace_back(*this, workers_.size() + 1);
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

Pool::Worker* Pool::restingWorker() noexcept {
  if (const auto found = std::ranges::find(workers_, true, &Worker::resting);
      found != workers_.end())
    return &*found;
  try {
    addWorker();
    return &workers_.back();
  } catch (const std::exception&) {
    return nullptr;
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
  std::array<Worker*, fanOut> called{};
  size_t count = 0;
  if (hasOffers()) {
    while (searching_ < wanted && awake_ < awakeLimit()) {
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
  }
  lock.unlock();
  for (Worker* worker : std::span(called).first(count))
    worker->alarm.set();
}

void Pool::serve(Worker& self) {
  bindThread(limits().cpus);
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
    if (hasOffers() && !watcher_)
      watcher_ = &self;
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
      if (awake_ > awakeLimit() && awakeGuests_ != 0)
        return;
      continue;
    }
    // While work keeps coming, one worker stays up, so that nobody pays for waking it.
    const bool busy = lastTicket_.load(std::memory_order_relaxed) != last && searching_ == 1;
    if (awake_ > awakeLimit() || !(ripe != 0 || busy || hasOffers()))
      return;
  }
}

} // namespace lanewise::exec
