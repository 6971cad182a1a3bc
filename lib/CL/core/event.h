// Events, and the commands that are events with work to do.
#pragma once

#include "CL/core/context.h"
#include "CL/core/trace.h"
#include "CL/exec/pool.h"

#include <optional>

namespace lanewise::core {

class Command;
class Queue;

/// Commands whose last obstacle has gone, collected under the lock and started after it.
class ReadyList {
public:
  /// Removes one of the command's obstacles.
  void unblock(Command& command);
  /// Submits all but one, which it returns.
  Command* submitOthers();

private:
  Command* first_ = nullptr;
  Command** end_ = &first_;
};

class Event : public Object<Event, _cl_event> {
public:
  using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

  /// Makes a user event.
  explicit Event(Context& context);
  virtual ~Event();

  Context& context() const { return context_; }
  cl_command_type type() const { return type_; }
  cl_int status() const { return status_.load(std::memory_order_acquire); }
  /// Null for a user event.
  virtual Command* command() { return nullptr; }

  /// Calls `callback` when the status has come as far as `trigger`: at once if it already has, and
  /// else on a thread that runs nothing but callbacks, in order.
  void addCallback(cl_int trigger, Callback callback, void* data);

  /// Returns when the event has ended, well or badly.
  void wait(Command* ready = nullptr);

  void setUserStatus(cl_int status);

protected:
  Event(Context& context, cl_command_type type);

  void setRunning();
  /// Sets the final status and unblocks the dependents. The caller holds the context's schedule,
  /// and calls ended_.set() after it.
  void end(cl_int status, ReadyList& ready);

  exec::Flag ended_;
  /// What a thread that waits for this event may run.
  exec::Interest interest_;

private:
  friend class Queue;
  friend class CallbackThread;

  struct Listener;
  struct Dependent {
    Command* command;
    /// The command named this event, and so shares its failure.
    bool explicitly;
  };

  void dispatchCallbacks(cl_int status);

  Context& context_;
  /// Null for a command, whose queue holds the context.
  Ref<Context> heldContext_;
  cl_command_type type_;
  std::atomic<cl_int> status_{CL_SUBMITTED};
  std::atomic<bool> hasListeners_{false};
  // Guarded by the context's schedule.
  std::vector<Dependent> dependents_;
  Listener* listeners_ = nullptr;
};

class Command : public Event, public exec::Task {
public:
  /// Nanoseconds on the host's clock.
  struct Times {
    uint64_t queued = 0;
    uint64_t started = 0;
    uint64_t ended = 0;
  };

  ~Command() override;

  Command* command() final { return this; }
  Queue& queue() const { return *queue_; }
  /// Set once the command has completed, if its queue profiles.
  const Times& times() const { return times_; }

protected:
  Command(Queue& queue, cl_command_type type);

  /// Does the work. An exception fails the command.
  virtual void execute(exec::Runner& runner) = 0;
  /// Lets go of what the work needed. Called before the event ends, whether or not it ran.
  virtual void discard() noexcept = 0;
  /// What the timeline and messages call the command.
  virtual std::string_view name() const;
  /// What else the timeline says of it.
  virtual std::vector<trace::Detail> details() const { return {}; }

private:
  friend class Event;
  friend class Queue;
  friend class ReadyList;

  exec::Task* run(exec::Runner& runner) noexcept final;

  Ref<Queue> queue_;
  Times times_;
  // Guarded by the context's schedule.
  unsigned obstacles_ = 0;
  bool waitsForEarlier_ = false;
  bool dependencyFailed_ = false;
  /// Neighbours among the queue's unfinished commands.
  Command* earlier_ = nullptr;
  Command* later_ = nullptr;
  Command* nextReady_ = nullptr;
};

/// A command that calls `work(runner)`.
template <typename Work>
class CommandOf final : public Command {
public:
  CommandOf(Queue& queue, cl_command_type type, Work work)
      : Command(queue, type), work_(std::move(work)) {}

private:
  void execute(exec::Runner& runner) override { (*work_)(runner); }
  void discard() noexcept override { work_.reset(); }

  std::optional<Work> work_;
};

} // namespace lanewise::core
