#include "CL/core/queue.h"

#include "CL/core/host_operations.h"
#include "CL/core/trace.h"

namespace lanewise::core {

Queue::Queue(Context& context, Device& device, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties)
    : context_(context), device_(device), flags_(flags), properties_(std::move(properties)),
      timed_((flags & CL_QUEUE_PROFILING_ENABLE) || trace::enabled()) {
  exec::Pool::instance().start();
  const std::lock_guard lock(context.schedule);
  context.queues.push_back(this);
}

Queue::~Queue() {
  const std::lock_guard lock(context_->schedule);
  std::erase(context_->queues, this);
}

void Queue::enqueue(Command& command, std::span<const cl_event> waitList, Dispatch dispatch) {
  if (timed_)
    command.times_.queued = exec::now().count();
  // The application's threads must keep their affinity, so they leave sub-devices to the pool.
  const bool open = dispatch != Dispatch::WorkersOnly && !device_->parent();
  command.origin = {open ? this : nullptr, 0, &device_->placement()};
  exec::Pool& pool = exec::Pool::instance();

  const bool ready = insert(command, waitList);
  if (dispatch == Dispatch::Blocking) {
    command.wait(ready ? &command : nullptr);
    require(command.status() != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, command.status(),
            "an event in the wait list failed");
    reportFailure();
    require(command.status() == CL_COMPLETE, command.status(), "the command failed");
  } else if (ready && open && dispatch == Dispatch::Quick) {
    command.wait(&command);
  } else if (ready) {
    pool.submit(command);
  }
}

bool Queue::insert(Command& command, std::span<const cl_event> waitList) {
  const bool isBarrier = command.type() == CL_COMMAND_BARRIER;
  const bool afterAll =
      inOrder() || (waitList.empty() && (isBarrier || command.type() == CL_COMMAND_MARKER));

  const std::lock_guard lock(context_->schedule);
  auto dependOn = [&](Event& event, bool explicitly) {
    if (event.status() > CL_COMPLETE) {
      event.dependents_.push_back({&command, explicitly});
      ++command.obstacles_;
    } else if (event.status() < 0) {
      command.dependencyFailed_ = true;
    }
  };
  try {
    for (cl_event event : waitList)
      dependOn(*static_cast<Event*>(event), true);
    if (barrier_)
      dependOn(*barrier_, false);
  } catch (const std::bad_alloc&) {
    for (cl_event event : waitList)
      std::erase_if(static_cast<Event*>(event)->dependents_,
                    [&](const auto& dependent) { return dependent.command == &command; });
    throw;
  }

  const uint64_t position = command.origin.position = ++enqueued_;
  command.interest_ = {this, afterAll ? 0 : position, position};
  command.waitsForEarlier_ = afterAll && newest_;
  command.obstacles_ += command.waitsForEarlier_;
  command.earlier_ = newest_;
  (newest_ ? newest_->later_ : oldest_) = &command;
  newest_ = &command;
  if (isBarrier && !inOrder())
    barrier_ = &command;
  command.hold();
  context_->activeCommands += command.obstacles_ == 0;
  return command.obstacles_ == 0;
}

void Queue::remove(Command& command, ReadyList& ready) {
  --context_->activeCommands;
  (command.earlier_ ? command.earlier_->later_ : oldest_) = command.later_;
  (command.later_ ? command.later_->earlier_ : newest_) = command.earlier_;
  if (barrier_ == &command)
    barrier_ = nullptr;
  if (oldest_ && std::exchange(oldest_->waitsForEarlier_, false))
    ready.unblock(*oldest_);
}

void Queue::drain() {
  Ref<Command> last;
  {
    const std::lock_guard lock(context_->schedule);
    last = newest_;
  }
  if (!last)
    return;
  if (!inOrder()) {
    last = new CommandOf<Marker<>>(*this, CL_COMMAND_MARKER);
    enqueue(*last, {}, Dispatch::Quick);
  }
  last->wait();
}

void Queue::finish() {
  drain();
  reportFailure();
}

std::vector<Ref<Queue>> Queue::busyQueues(Context& context) {
  std::vector<Ref<Queue>> busy;
  const std::lock_guard lock(context.schedule);
  // A queue with a command is held by it. One without may be in its destructor.
  auto isBusy = [](const Queue* queue) { return queue->newest_ != nullptr; };
  busy.reserve(std::ranges::count_if(context.queues, isBusy));
  std::ranges::copy_if(context.queues, std::back_inserter(busy), isBusy);
  return busy;
}

void Queue::drainAll(Context& context) {
  for (const Ref<Queue>& queue : busyQueues(context))
    queue->drain();
}

void Queue::freeWhenDrained(Context& context, exec::Allocation memory) noexcept {
  try {
    auto shared = std::make_shared<exec::Allocation>(std::move(memory));
    for (const Ref<Queue>& queue : busyQueues(context)) {
      const Ref<Command> keeper =
          new CommandOf<Marker<decltype(shared)>>(*queue, CL_COMMAND_MARKER, shared);
      queue->enqueue(*keeper, {}, Dispatch::Pool);
    }
  } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): OpenCL allows freeing at once.
  }
}

void Queue::reportFailure() {
  if (failure_.load(std::memory_order_relaxed) == CL_SUCCESS) [[likely]]
    return;
  const cl_int failure = failure_.exchange(CL_SUCCESS, std::memory_order_relaxed);
  require(failure == CL_SUCCESS, failure, "a command of the queue failed while it ran");
}

} // namespace lanewise::core
