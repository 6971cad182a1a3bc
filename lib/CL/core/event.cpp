#include "CL/core/event.h"

#include "CL/core/queue.h"
#include "CL/core/trace.h"

#include <cstdlib>
#include <optional>
#include <thread>

namespace lanewise::core {

struct Event::Listener {
  Ref<Event> event;
  Callback callback;
  void* data;
  /// The status to wait for, and then the one to report.
  cl_int status;
  Listener* next = nullptr;
};

/// Runs event callbacks. They are the application's code, which may block, take the locks that a
/// waiting thread holds, or mind which stack it is on, so they stay off the threads that compute.
class CallbackThread {
public:
  using Listener = Event::Listener;

  void start() {
    const std::lock_guard lock(mutex_);
    if (started_)
      return;
    exec::startThread("lanewise-events", [this] { serve(); });
    started_ = true;
    std::atexit([] { exec::perProcess<CallbackThread>().drain(); });
  }

  /// While this lives, callbacks may be about to be posted, and an exit waits for them.
  struct Announcement {
    Announcement() { ++exec::perProcess<CallbackThread>().owed_; }
    Announcement(const Announcement&) = delete;
    ~Announcement() { --exec::perProcess<CallbackThread>().owed_; }
  };

  void post(Listener* listener) {
    ++owed_;
    listener->next = nullptr;
    const std::lock_guard lock(mutex_);
    *std::exchange(end_, &listener->next) = listener;
    posted_.set();
  }

private:
  /// Waits for the callbacks that are due. One that blocks, perhaps on a lock that the exiting
  /// thread holds, must not keep the process alive.
  void drain() const {
    using namespace std::chrono_literals;
    uint64_t seen = returned_;
    for (auto deadline = exec::now() + 5s; owed_ != 0 && !isServer_ && exec::now() < deadline;) {
      std::this_thread::sleep_for(100us);
      if (std::exchange(seen, returned_) != returned_)
        deadline = exec::now() + 5s;
    }
  }

  void serve() {
    isServer_ = true;
    for (;;) {
      posted_.sleep();
      std::unique_lock lock(mutex_);
      posted_.reset();
      Listener* next = std::exchange(first_, nullptr);
      end_ = &first_;
      lock.unlock();
      while (next) {
        const std::unique_ptr<Listener> listener(std::exchange(next, next->next));
        try {
          listener->callback(listener->event.get(), listener->status, listener->data);
        } catch (const std::exception&) {
          reportException(&listener->event->context(), "an event callback");
        }
        ++returned_;
        --owed_;
      }
    }
  }

  exec::Mutex mutex_;
  exec::Flag posted_;
  bool started_ = false;
  std::atomic<uint64_t> owed_ = 0;
  std::atomic<uint64_t> returned_ = 0;
  static inline thread_local bool isServer_ = false;
  Listener* first_ = nullptr;
  Listener** end_ = &first_;
};

void ReadyList::unblock(Command& command) {
  if (--command.obstacles_ != 0)
    return;
  ++command.context().activeCommands;
  *std::exchange(end_, &command.nextReady_) = &command;
}

Command* ReadyList::submitOthers() {
  for (Command* next = first_ ? first_->nextReady_ : nullptr; next;)
    exec::Pool::instance().submit(*std::exchange(next, next->nextReady_));
  return first_;
}

Event::Event(Context& context) : Event(context, CL_COMMAND_USER) {
  heldContext_ = context;
}

Event::Event(Context& context, cl_command_type type) : context_(context), type_(type) {}

Event::~Event() = default;

void Event::addCallback(cl_int trigger, Callback callback, void* data) {
  if (status() > trigger) {
    exec::perProcess<CallbackThread>().start();
    auto listener = std::make_unique<Listener>(Listener{this, callback, data, trigger});
    const std::lock_guard lock(context_.schedule);
    // Announced before the check, so that setRunning() can't slip between the two unseen.
    hasListeners_.store(true);
    if (status_.load() > trigger) {
      listener->next = listeners_;
      listeners_ = listener.release();
      return;
    }
  }
  const cl_int current = status();
  callback(this, current < 0 ? current : trigger, data);
}

void Event::dispatchCallbacks(cl_int status) {
  Listener* due = nullptr;
  for (Listener** link = &listeners_; *link;) {
    if (status > (*link)->status) {
      link = &(*link)->next;
      continue;
    }
    // Moving them from one list to the other restores the order in which they were added.
    Listener* const listener = std::exchange(*link, (*link)->next);
    listener->next = std::exchange(due, listener);
    if (status < 0)
      listener->status = status;
  }
  while (due)
    exec::perProcess<CallbackThread>().post(std::exchange(due, due->next));
}

void Event::setRunning() {
  status_.store(CL_RUNNING);
  if (hasListeners_.load()) {
    const std::lock_guard lock(context_.schedule);
    dispatchCallbacks(CL_RUNNING);
  }
}

void Event::end(cl_int status, ReadyList& ready) {
  std::optional<CallbackThread::Announcement> announcement;
  if (listeners_)
    announcement.emplace();
  status_.store(status, std::memory_order_release);
  for (const auto& [command, explicitly] : dependents_) {
    command->dependencyFailed_ |= explicitly && status < 0;
    ready.unblock(*command);
  }
  dependents_.clear();
  if (listeners_)
    dispatchCallbacks(status);
}

void Event::wait(Command* ready) {
  if (!ended_.isSet())
    exec::Pool::instance().wait(ended_, interest_, ready);
}

void Event::setUserStatus(cl_int status) {
  // A thread that sees the new status may release the event before this returns.
  const Ref<Event> self(this);
  ReadyList ready;
  {
    const std::lock_guard lock(context_.schedule);
    require(this->status() > CL_COMPLETE, CL_INVALID_OPERATION, "the status is already set");
    end(status, ready);
  }
  ended_.set();
  if (Command* first = ready.submitOthers())
    exec::Pool::instance().submit(*first);
}

Command::Command(Queue& queue, cl_command_type type)
    : Event(queue.context(), type), queue_(queue) {}

Command::~Command() = default;

cl_int Command::execute(exec::Runner& runner) noexcept {
  const Operation& work = operation();
  auto name = [&] { return work.name().empty() ? commandName(type()) : work.name(); };
  const bool timed = times_.queued != 0;
  cl_int status = CL_COMPLETE;
  // Taken first, since an operation may free the memory that they describe.
  auto details = timed && trace::enabled() ? work.details() : std::vector<trace::Detail>();
  if (timed)
    times_.started = exec::now().count();
  setRunning();
  try {
    work.run(runner);
  } catch (...) {
    status = reportException(&context(), name(), CL_OUT_OF_RESOURCES);
    queue_->recordFailure(status);
  }
  if (timed) {
    times_.ended = exec::now().count();
    if (trace::enabled()) {
      std::ranges::move(trace::takeAnnotations(), std::back_inserter(details));
      trace::record("command", name(), times_.started, times_.ended, details);
    }
  }
  return status;
}

exec::Task* Command::run(exec::Runner& runner) noexcept {
  const cl_int status =
      dependencyFailed_ ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : execute(runner);
  discard();

  ReadyList ready;
  {
    const std::lock_guard lock(context().schedule);
    queue_->remove(*this, ready);
    end(status, ready);
  }
  ended_.set();
  drop();
  return ready.submitOthers();
}

} // namespace lanewise::core
