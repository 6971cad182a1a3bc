// For tests whose subject is the OpenCL API itself.
#pragma once

#include "support/harness.h"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace lanewise::test {

#define EXPECT_CL(call, code) EXPECT_EQ(cl_int(call), cl_int(code))

/// Looks up an extension's function.
#define EXTENSION(name)                                                                            \
  reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform(), #name))

/// Calls a function whose last parameter receives the status, and returns its result.
auto made(auto function, auto... arguments) {
  cl_int status = CL_INVALID_VALUE;
  auto* result = function(arguments..., &status);
  check(status);
  return result;
}

/// Calls such a function, which must give no result, and returns the status.
cl_int refusal(auto function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(function(arguments..., &status), nullptr);
  return status;
}

/// Calls a clGet*Info function, and checks the size of its answer.
template <typename T>
T query(auto function, auto... arguments) {
  T value{};
  size_t size = 0;
  check(function(arguments..., sizeof value, &value, &size));
  EXPECT_EQ(size, sizeof value);
  return value;
}

template <typename T>
std::vector<T> queryArray(auto function, auto... arguments) {
  size_t size = 0;
  check(function(arguments..., 0, nullptr, &size));
  std::vector<T> values(size / sizeof(T));
  check(function(arguments..., size, values.data(), nullptr));
  return values;
}

std::string queryText(auto function, auto... arguments) {
  return queryArray<char>(function, arguments...).data();
}

inline Context newContext() {
  return Context(made(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr));
}

inline Queue newQueue(cl_command_queue_properties flags = 0, cl_context owner = context()) {
  return Queue(made(clCreateCommandQueue, owner, device(), flags));
}

inline Memory newBuffer(size_t size, cl_mem_flags flags = 0, void* host = nullptr) {
  return Memory(made(clCreateBuffer, context(), flags, size, host));
}

inline Event newUserEvent() {
  return Event(made(clCreateUserEvent, context()));
}

inline Kernel newKernel(const std::string& source, cl_context owner = context()) {
  const char* text = source.c_str();
  return kernelOf(build(Program(made(clCreateProgramWithSource, owner, 1, &text, nullptr))), "k");
}

inline cl_int statusOf(const Event& event) {
  return query<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Passes the handles of some events as a wait list, and keeps the new event.
Event enqueue(auto function, std::vector<cl_event> waitList, auto... arguments) {
  cl_event event = nullptr;
  check(function(arguments..., waitList.size(), waitList.empty() ? nullptr : waitList.data(),
                 &event));
  return Event(event);
}

inline cl_int waitFor(const Event& event) {
  cl_event handle = event.get();
  return clWaitForEvents(1, &handle);
}

template <typename T>
void setArgument(const Kernel& kernel, cl_uint index, const T& value) {
  check(clSetKernelArg(kernel.get(), index, sizeof value, &value));
}

inline cl_int launch(cl_command_queue on, const Kernel& kernel, size_t items) {
  return clEnqueueNDRangeKernel(on, kernel.get(), 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
}

/// Enqueues a native kernel that calls `function`, which must outlive it.
inline Event enqueueCall(cl_command_queue on, const std::function<void()>& function,
                         std::vector<cl_event> waitList = {}) {
  const auto* address = &function;
  void (*call)(void*) = [](void* data) { (**static_cast<std::function<void()>**>(data))(); };
  return enqueue(clEnqueueNativeKernel, std::move(waitList), on, call, &address, sizeof address, 0,
                 nullptr, nullptr);
}

/// Whether `condition` comes true, without any call that waits, in more time than anything takes.
inline bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(4);
  while (!condition() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  return condition();
}

/// A context that keeps the messages that its callback gets.
class ListeningContext {
public:
  ListeningContext() {
    void (*listen)(const char*, const void*, size_t, void*) = [](const char* text, const void*,
                                                                 size_t, void* self) {
      const std::lock_guard lock(static_cast<ListeningContext*>(self)->mutex_);
      static_cast<ListeningContext*>(self)->heard_ += text;
    };
    context_.reset(made(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, listen, this));
  }

  cl_context get() const { return context_.get(); }
  /// What has been said since the last call.
  std::string heard() {
    const std::lock_guard lock(mutex_);
    return std::exchange(heard_, {});
  }

private:
  std::mutex mutex_;
  std::string heard_;
  Context context_;
};

/// Runs `body` in a new process, in which the driver is not yet loaded, and then calls exit(). What
/// it writes to stderr must match the regular expression. A test may do this before any OpenCL
/// call.
inline void inNewProcess(const std::function<void()>& body, const char* expectedErrors = "^$") {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto runAndExit = [&] {
    body();
    const testing::TestResult& result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i)
      std::fprintf(stderr, "line %d: %s\n", result.GetTestPartResult(i).line_number(),
                   result.GetTestPartResult(i).message());
    std::exit(result.Failed());
  };
  EXPECT_EXIT(runAndExit(), testing::ExitedWithCode(0), expectedErrors);
}

} // namespace lanewise::test
