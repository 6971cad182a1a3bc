// The order of commands, events, callbacks and profiling.
#include "support/api.h"

#include <random>

namespace lanewise::test {
namespace {

constexpr cl_command_queue_properties outOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

Event fill(cl_command_queue on, const Memory& buffer, int value, std::vector<cl_event> after = {}) {
  return enqueue(clEnqueueFillBuffer, std::move(after), on, buffer.get(), &value, sizeof value, 0,
                 sizeof value);
}

TEST(Events, AUserEventHoldsBackAnInOrderQueue) {
  int value = 0;
  const Memory buffer = wrap(&value, sizeof value);
  const Event gate = newUserEvent();
  fill(queue(), buffer, 1, {gate.get()});
  const Event second = fill(queue(), buffer, 2);
  EXPECT_GT(statusOf(second), CL_RUNNING);
  EXPECT_EQ(value, 0);
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  EXPECT_CL(clSetUserEventStatus(gate.get(), CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_TRUE(eventually([&] { return statusOf(second) == CL_COMPLETE; }));
  EXPECT_EQ(value, 2);
}

TEST(Events, OnlyABarrierHoldsBackAnOutOfOrderQueue) {
  int value = 0;
  const Memory buffer = wrap(&value, sizeof value);
  const Queue free = newQueue(outOfOrder);
  const Event gate = newUserEvent();
  fill(free.get(), buffer, 1, {gate.get()});
  const Event marker = enqueue(clEnqueueMarkerWithWaitList, {}, free.get());
  check(waitFor(fill(free.get(), buffer, 2)));
  EXPECT_EQ(value, 2);
  EXPECT_GT(statusOf(marker), CL_RUNNING);
  check(clEnqueueBarrier(free.get()));
  EXPECT_GT(statusOf(fill(free.get(), buffer, 3)), CL_RUNNING);
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  check(clFinish(free.get()));
  EXPECT_EQ(value, 3);
}

TEST(Events, AFailureSpreadsAlongWaitListsOnly) {
  int value = 0;
  const Memory buffer = wrap(&value, sizeof value);
  const Event gate = newUserEvent();
  const Event first = fill(queue(), buffer, 1, {gate.get()});
  const Event second = fill(newQueue().get(), buffer, 2, {first.get()});
  check(clSetUserEventStatus(gate.get(), -99));
  EXPECT_CL(waitFor(second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(statusOf(gate), -99);
  EXPECT_EQ(value, 0);
  cl_event failed = first.get();
  int copy = 0;
  EXPECT_CL(clEnqueueReadBuffer(queue(), buffer.get(), CL_TRUE, 0, 4, &copy, 1, &failed, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  check(waitFor(fill(queue(), buffer, 3)));
  EXPECT_EQ(value, 3);
}

TEST(Events, ACommandThatFailsIsReportedOnce) {
  ListeningContext listening;
  const Queue own = newQueue(0, listening.get());
  const std::function<void()> broken = [] { throw std::runtime_error("no luck"); };
  const Event event = enqueueCall(own.get(), broken);
  EXPECT_CL(clFinish(own.get()), CL_OUT_OF_RESOURCES);
  EXPECT_CL(statusOf(event), CL_OUT_OF_RESOURCES);
  EXPECT_NE(listening.heard().find("no luck"), std::string::npos);
  EXPECT_CL(clFinish(own.get()), CL_SUCCESS);
}

TEST(Events, BadWaitListsAreRefused) {
  const Context other = newContext();
  const Event foreign(made(clCreateUserEvent, other.get()));
  cl_event list[] = {foreign.get(), nullptr};
  EXPECT_CL(clEnqueueMarkerWithWaitList(queue(), 1, list, nullptr), CL_INVALID_CONTEXT);
  EXPECT_CL(clEnqueueMarkerWithWaitList(queue(), 1, list + 1, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_CL(clEnqueueMarkerWithWaitList(queue(), 0, list, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_CL(clEnqueueMarkerWithWaitList(queue(), 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
}

TEST(Events, RandomGraphsRunInOrder) {
  std::mt19937 random(1);
  const Queue queues[] = {newQueue(), newQueue(), newQueue(outOfOrder)};
  constexpr size_t count = 2000;
  std::atomic<size_t> clock = 0;
  std::vector<size_t> ranAt(count);
  std::vector<std::function<void()>> calls(count);
  std::vector<Event> events;
  std::vector<std::pair<size_t, size_t>> edges;
  size_t previous[2] = {count, count};
  const Event gate = newUserEvent();
  for (size_t i = 0; i < count; ++i) {
    std::vector<cl_event> after;
    if (i < 3)
      after.push_back(gate.get());
    for (size_t n = i == 0 ? 0 : random() % 3; n > 0; --n)
      after.push_back(
          events[edges.emplace_back(i - 1 - random() % std::min<size_t>(i, 20), i).first].get());
    const size_t which = random() % 3;
    if (which < 2 && previous[which] != count)
      edges.emplace_back(previous[which], i);
    if (which < 2)
      previous[which] = i;
    calls[i] = [&, i] { ranAt[i] = ++clock; };
    events.push_back(enqueueCall(queues[which].get(), calls[i], after));
    if (i == count / 2)
      check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  }
  for (const Queue& each : queues)
    check(clFinish(each.get()));
  EXPECT_EQ(clock, count);
  for (const auto& [before, after] : edges)
    ASSERT_LT(ranAt[before], ranAt[after]);
}

struct Recorder {
  static void record(cl_event, cl_int status, void* self) {
    const std::lock_guard lock(static_cast<Recorder*>(self)->mutex);
    static_cast<Recorder*>(self)->statuses.push_back(status);
  }
  bool gets(const std::vector<cl_int>& expected) {
    return eventually([&] {
             const std::lock_guard lock(mutex);
             return statuses.size() >= expected.size();
           }) &&
           statuses == expected;
  }

  std::mutex mutex;
  std::vector<cl_int> statuses;
};

TEST(Callbacks, ReportEachStageEvenAfterRelease) {
  for (const cl_int outcome : {CL_COMPLETE, -5}) {
    Recorder recorder;
    const Event gate = newUserEvent();
    Event event = fill(queue(), newBuffer(4), 1, {gate.get()});
    for (const cl_int stage : {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE})
      check(clSetEventCallback(event.get(), stage, Recorder::record, &recorder));
    event.reset();
    check(clSetUserEventStatus(gate.get(), outcome));
    constexpr cl_int failed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    EXPECT_TRUE(outcome < 0 ? recorder.gets({CL_SUBMITTED, failed, failed})
                            : recorder.gets({CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}));
  }
}

TEST(Callbacks, MayTakeALockThatAWaitingThreadHolds) {
  Recorder recorder;
  const Memory buffer = newBuffer(4);
  const Event gate = newUserEvent();
  const Event event = fill(queue(), buffer, 1, {gate.get()});
  check(clSetEventCallback(event.get(), CL_COMPLETE, Recorder::record, &recorder));
  {
    const std::lock_guard lock(recorder.mutex);
    fill(queue(), buffer, 2);
    check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
    check(clFinish(queue()));
  }
  EXPECT_TRUE(recorder.gets({CL_COMPLETE}));
}

TEST(Profiling, UsesTheHostTimer) {
  const Queue timed = newQueue(CL_QUEUE_PROFILING_ENABLE);
  const std::function<void()> nap = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  std::vector<cl_ulong> times(1);
  check(clGetHostTimer(device(), times.data()));
  const Event event = enqueueCall(timed.get(), nap);
  check(waitFor(event));
  for (cl_uint stage = CL_PROFILING_COMMAND_QUEUED; stage <= CL_PROFILING_COMMAND_COMPLETE; ++stage)
    times.push_back(query<cl_ulong>(clGetEventProfilingInfo, event.get(), stage));
  check(clGetHostTimer(device(), &times.emplace_back()));
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end()));
  EXPECT_GE(times[4] - times[3], 1'000'000U);

  const Event untimed = enqueue(clEnqueueMarkerWithWaitList, {}, queue());
  check(waitFor(untimed));
  EXPECT_CL(clGetEventProfilingInfo(untimed.get(), CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

} // namespace
} // namespace lanewise::test
