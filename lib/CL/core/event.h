// Events, and the commands among them: each of those is one run of an operation.
#pragma once

#include "CL/core/context.h"
#include "CL/core/operation.h"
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

  virtual const Operation& operation() const = 0;
  /// Lets go of the operation, and so of what it holds, though the application may keep the event.
  /// Called before the event ends, whether or not it ran.
  virtual void discard() noexcept = 0;

private:
  friend class Event;
  friend class Queue;
  friend class ReadyList;

  exec::Task* run(exec::Runner& runner) noexcept final;
  /// Runs the operation, and returns the status to end with.
  cl_int execute(exec::Runner& runner) noexcept;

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

/// A command whose operation lies within it, so that the two take one allocation.
template <std::derived_from<Operation> Kind>
class CommandOf : public Command {
public:
  /// Makes the operation from `arguments`.
  CommandOf(Queue& queue, cl_command_type type, auto&&... arguments)
      : Command(queue, type),
        operation_(std::in_place, std::forward<decltype(arguments)>(arguments)...) {}

private:
  const Operation& operation() const final { return *operation_; }
  void discard() noexcept final { operation_.reset(); }

  std::optional<const Kind> operation_;
};

} // namespace lanewise::core
