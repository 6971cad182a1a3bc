#include "CL/jit/background.h"

#include "CL/jit/process_state.h"
#include "support/settings.h"

#include <cstdio>
#include <ctime>
#include <deque>
#include <optional>
#include <system_error>
#include <thread>

#include <sched.h>
#include <unistd.h>

namespace lanewise::jit {
namespace {

struct Task {
  void report(const char* outcome, const std::exception& cause) const {
    if (support::settings().log)
      std::fprintf(stderr, "lanewise: %s %s: %s\n", purpose.c_str(), outcome, cause.what());
  }

  std::string purpose;
  std::function<void()> run;
};

struct TaskQueue {
  void afterFork() {
    tasks.clear();
    running = false;
  }

  std::optional<Task> next() {
    const std::lock_guard lock(mutex);
    running = !tasks.empty();
    if (!running)
      return std::nullopt;
    auto task = std::move(tasks.front());
    tasks.pop_front();
    return task;
  }

  void drain() {
    pthread_setname_np(pthread_self(), "lanewise-jit");
    // Whoever gave the task may be a thread of the pool that is kept to one CPU.
    if (cpu_set_t cpus; sched_getaffinity(getpid(), sizeof cpus, &cpus) == 0)
      sched_setaffinity(0, sizeof cpus, &cpus);
    while (const auto task = next()) {
      try {
        task->run();
      } catch (const std::exception& failure) {
        task->report("failed in the background", failure);
      }
    }
  }

  std::mutex mutex;
  std::deque<Task> tasks;
  bool running = false;
};

template <Line>
struct QueueOf : TaskQueue {};

TaskQueue& queueOf(Line line) {
  if (line == Line::Earned)
    return processState<QueueOf<Line::Earned>>();
  if (line == Line::Idle)
    return processState<QueueOf<Line::Idle>>();
  if (line == Line::Guesses)
    return processState<QueueOf<Line::Guesses>>();
  return processState<QueueOf<Line::Notes>>();
}

} // namespace

bool findsIdleCpu() {
  constexpr std::chrono::duration<double> moment(0.02);
  cpu_set_t cpus{};
  sched_getaffinity(0, sizeof cpus, &cpus);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(moment);
  const double busyCpus = 1.0 * (std::clock() - before) / CLOCKS_PER_SEC / moment.count();
  return busyCpus < std::max(CPU_COUNT(&cpus), 1) - 0.7;
}

void runInBackground(Line line, std::string purpose, std::function<void()> task) {
  TaskQueue& queue = queueOf(line);
  const std::lock_guard lock(queue.mutex);
  queue.tasks.push_back({std::move(purpose), std::move(task)});
  if (queue.running)
    return;
  try {
    const SignalsBlocked blocked;
    std::thread(&TaskQueue::drain, &queue).detach();
    queue.running = true;
  } catch (const std::system_error& failure) {
    queue.tasks.back().report("has to wait for a thread", failure);
  }
}

} // namespace lanewise::jit
