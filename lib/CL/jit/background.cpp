#include "CL/jit/background.h"

#include "CL/jit/process_state.h"

#include <deque>
#include <system_error>
#include <thread>

namespace lanewise::jit {
namespace {

struct TaskQueue {
  void afterFork() {
    tasks.clear();
    running = false;
  }

  std::function<void()> next() {
    const std::lock_guard lock(mutex);
    running = !tasks.empty();
    if (!running)
      return nullptr;
    auto task = std::move(tasks.front());
    tasks.pop_front();
    return task;
  }

  void drain() {
    pthread_setname_np(pthread_self(), "lanewise-jit");
    while (const auto task = next()) {
      try {
        task();
      } catch (const std::exception&) {
        continue;
      }
    }
  }

  std::mutex mutex;
  std::deque<std::function<void()>> tasks;
  bool running = false;
};

} // namespace

void runInBackground(std::function<void()> task) {
  auto& queue = processState<TaskQueue>();
  const std::lock_guard lock(queue.mutex);
  queue.tasks.push_back(std::move(task));
  if (queue.running)
    return;
  try {
    const SignalsBlocked blocked;
    std::thread(&TaskQueue::drain, &queue).detach();
    queue.running = true;
  } catch (const std::system_error&) {
    queue.tasks.pop_back();
  }
}

} // namespace lanewise::jit
