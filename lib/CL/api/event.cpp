// Events, markers and barriers.
#include "CL/api/enqueue.h"
#include "CL/api/info.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Event;

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return guard(context, status, [&] { return core::make<Event>(core::Context::from(context)); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return guard(handle, [&] {
    Event& event = Event::from(handle);
    require(event.type() == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
    event.setUserStatus(status);
  });
}

cl_int clRetainEvent(cl_event event) {
  return guard(event, [&] { Event::from(event).retain(); });
}

cl_int clReleaseEvent(cl_event event) {
  return guard(event, [&] { Event::from(event).release(); });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return guard(handles && count != 0 ? handles[0] : nullptr, [&] {
    require(handles && count != 0, CL_INVALID_VALUE, "there is no event to wait for");
    const std::span events(handles, count);
    for (cl_event handle : events)
      requireContext(Event::from(handle), Event::from(events[0]).context());
    // Another thread, or a callback, may release the events once they have ended.
    const Ref first(Event::from(events[0]));
    std::vector<Ref<Event>> others;
    for (cl_event handle : events.subspan(1))
      others.emplace_back(Event::from(handle));

    cl_int worst = CL_COMPLETE;
    for (cl_event handle : events) {
      Event& event = Event::from(handle);
      event.wait();
      worst = std::min(worst, event.status());
    }
    require(worst == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            "an event failed with status ", worst);
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info query, size_t size, void* value,
                      size_t* sizeOut) {
  return guard(handle, [&] {
    Event& event = Event::from(handle);
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_EVENT_COMMAND_QUEUE:
      return info.put<cl_command_queue>(event.command() ? &event.command()->queue() : nullptr);
    case CL_EVENT_CONTEXT:
      return info.put<cl_context>(&event.context());
    case CL_EVENT_COMMAND_TYPE:
      return info.put<cl_command_type>(event.type());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return info.put<cl_int>(event.status());
    case CL_EVENT_REFERENCE_COUNT:
      return info.put<cl_uint>(event.referenceCount());
    default:
      Info::unknown(query);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info query, size_t size, void* value,
                               size_t* sizeOut) {
  return guard(handle, [&] {
    const core::Command* command = Event::from(handle).command();
    require(command && (command->queue().flags() & CL_QUEUE_PROFILING_ENABLE),
            CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not from a queue that profiles");
    require(command->status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
            "the command has not completed");
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT:
      return info.put<cl_ulong>(command->times().queued);
    case CL_PROFILING_COMMAND_START:
      return info.put<cl_ulong>(command->times().started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
      return info.put<cl_ulong>(command->times().ended);
    default:
      Info::unknown(query);
    }
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int trigger, Event::Callback callback, void* data) {
  return guard(handle, [&] {
    Event& event = Event::from(handle);
    require(callback, CL_INVALID_VALUE, "the callback is null");
    require(trigger >= CL_COMPLETE && trigger <= CL_SUBMITTED, CL_INVALID_VALUE,
            "callbacks are for CL_SUBMITTED, CL_RUNNING and CL_COMPLETE");
    event.addCallback(trigger, callback, data);
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                   const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] { Enqueue(queue, waitCount, waitList, event).mark(CL_COMMAND_MARKER); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                    const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] { Enqueue(queue, waitCount, waitList, event).mark(CL_COMMAND_BARRIER); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, 0, nullptr, event);
    require(event, CL_INVALID_VALUE, "the pointer for the event is null");
    enqueue.mark(CL_COMMAND_MARKER);
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return guard(queue, [&] { Enqueue(queue, 0, nullptr, nullptr).mark(CL_COMMAND_BARRIER); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return guard(queue, [&] {
    core::Queue::from(queue);
    require(events && count != 0, CL_INVALID_VALUE, "there is no event to wait for");
    for (cl_event event : std::span(events, count))
      Event::from(event);
    Enqueue(queue, count, events, nullptr).mark(CL_COMMAND_BARRIER);
  });
}
