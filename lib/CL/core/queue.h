#pragma once

#include "CL/core/event.h"

namespace lanewise::core {

/// Orders commands. Each one starts as soon as nothing holds it back, so there is nothing to flush.
class Queue final : public Object<Queue, _cl_command_queue> {
public:
  /// Who should run a command that is ready when it is enqueued.
  enum class Dispatch {
    Pool,
    /// The caller, since the work is less than handing it over would be.
    Quick,
    /// The caller, who also waits if the command is not ready.
    Blocking,
    /// Only the pool's own threads, since the command calls the application's code.
    WorkersOnly,
  };

  Queue(Context& context, Device& device, cl_command_queue_properties flags,
        std::vector<cl_queue_properties> properties);
  ~Queue();

  Context& context() const { return *context_; }
  Device& device() const { return *device_; }
  cl_command_queue_properties flags() const { return flags_; }
  /// As the application gave them.
  const std::vector<cl_queue_properties>& properties() const { return properties_; }

  /// Adds a new command after `waitList`, whose events must be valid. Throws only if it has added
  /// nothing, or if a blocking command has ended and it or an earlier one failed.
  void enqueue(Command& command, std::span<const cl_event> waitList, Dispatch dispatch);

  /// Waits for every command enqueued so far. Throws if one failed, once for each failure.
  void finish();
  /// Waits for the commands enqueued so far in all the queues of a context.
  static void drainAll(Context& context);
  /// Frees memory when those commands have ended, without waiting for them. They may know it by
  /// address alone, and an application's garbage collector can't tell.
  static void freeWhenDrained(Context& context, exec::Allocation memory) noexcept;

private:
  friend class Command;

  bool inOrder() const { return !(flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  static std::vector<Ref<Queue>> busyQueues(Context& context);
  /// Returns whether the command is ready.
  bool insert(Command& command, std::span<const cl_event> waitList);
  void remove(Command& command, ReadyList& ready);
  void drain();
  void recordFailure(cl_int status) { failure_.store(status, std::memory_order_relaxed); }
  void reportFailure();

  Ref<Context> context_;
  Ref<Device> device_;
  cl_command_queue_properties flags_;
  std::vector<cl_queue_properties> properties_;
  bool timed_;
  /// The error of a command that failed while it ran, until a blocking call has returned it.
  std::atomic<cl_int> failure_{CL_SUCCESS};

  // Guarded by the context's schedule.
  /// The unfinished commands, each of which holds itself.
  Command* oldest_ = nullptr;
  Command* newest_ = nullptr;
  /// The latest unfinished barrier of an out-of-order queue.
  Command* barrier_ = nullptr;
  uint64_t enqueued_ = 0;
};

} // namespace lanewise::core
