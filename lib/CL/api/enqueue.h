// What the clEnqueue* entry points have in common.
#pragma once

#include "CL/api/boundary.h"
#include "CL/core/host_operations.h"
#include "CL/core/queue.h"

namespace lanewise::api {

using Dispatch = core::Queue::Dispatch;
using core::Place;

/// The queue, wait list and event of one call, checked.
class Enqueue {
public:
  Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event)
      : queue_(core::Queue::from(queue)),
        waitList_(arrayOf(waitCount, waitList, "wait list", CL_INVALID_EVENT_WAIT_LIST)),
        event_(event) {
    for (cl_event handle : waitList_)
      requireContext(core::Event::from(handle, CL_INVALID_EVENT_WAIT_LIST), context());
  }

  core::Queue& queue() const { return queue_; }
  core::Context& context() const { return queue_.context(); }

  // The objects behind handles, which must be of the queue's context.
  core::Memory& memory(cl_mem handle) const {
    core::Memory& memory = core::Memory::from(handle);
    requireContext(memory, context());
    return memory;
  }
  core::Memory& buffer(cl_mem handle) const {
    core::Memory& buffer = memory(handle);
    require(!buffer.image(), CL_INVALID_MEM_OBJECT, "a buffer is needed, not an image");
    return buffer;
  }
  core::Image& image(cl_mem handle) const {
    core::Image* image = memory(handle).image();
    require(image, CL_INVALID_MEM_OBJECT, "an image is needed, not a buffer");
    return *image;
  }

  void submit(const Ref<core::Command>& command, Dispatch dispatch) const {
    queue_.enqueue(*command, waitList_, dispatch);
    if (event_)
      *event_ = command->retain();
  }

  /// Enqueues one run of an operation that is made from `arguments`.
  template <typename Kind>
  void submit(cl_command_type type, Dispatch dispatch, auto&&... arguments) const {
    submit(new core::CommandOf<Kind>(queue_, type, std::forward<decltype(arguments)>(arguments)...),
           dispatch);
  }

  /// Enqueues a command that only takes its place in the order.
  void mark(cl_command_type type, bool blocking = false, core::Memory* held = nullptr) const {
    submit<core::Marker<>>(type, dispatchFor(blocking, 0), held);
  }

  void copy(cl_command_type type, bool blocking, const Place& target, const Place& source,
            const exec::Extent& extent) const {
    submit<core::Copy>(type, dispatchFor(blocking, extent.bytes()), target, source, extent);
  }

  void fill(cl_command_type type, const Place& target, const exec::Extent& extent,
            std::vector<std::byte> pattern) const {
    submit<core::Fill>(type, dispatchFor(false, extent.bytes()), target, extent,
                       std::move(pattern));
  }

  /// Enqueues a map, which copies nothing, and returns `pointer`.
  void* map(cl_command_type type, bool blocking, core::Memory& memory, void* pointer) const {
    memory.addMapping(pointer);
    try {
      mark(type, blocking, &memory);
    } catch (...) {
      memory.removeMapping(pointer);
      throw;
    }
    return pointer;
  }

private:
  static Dispatch dispatchFor(bool blocking, size_t bytes) {
    if (blocking)
      return Dispatch::Blocking;
    return bytes <= exec::quickTransferBytes ? Dispatch::Quick : Dispatch::Pool;
  }

  core::Queue& queue_;
  std::span<const cl_event> waitList_;
  cl_event* event_;
};

} // namespace lanewise::api
