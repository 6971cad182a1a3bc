// The driver is a guest: what it must leave alone in its host, and what the host may do to it.
#include "support/api.h"

#include <dlfcn.h>
#include <sched.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>

#include <cfenv>
#include <cfloat>
#include <clocale>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <latch>
#include <set>
#include <sstream>

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

const char* const divide = R"(kernel void k(global float* x, float divisor) {
  x[get_global_id(0)] /= divisor;
})";

/// A context of its own with a kernel that is ready to launch.
struct Session {
  static constexpr size_t items = 1 << 16;

  explicit Session(const std::string& source = divide) : kernel(newKernel(source, context.get())) {
    setArgument(kernel, 0, buffer.get());
    setArgument(kernel, 1, 2.0F);
  }

  /// Runs the kernel on `count` copies of `value`, and returns the last.
  float apply(float value, size_t count = items) const {
    check(clEnqueueFillBuffer(queue.get(), buffer.get(), &value, 4, 0, count * 4, 0, nullptr,
                              nullptr));
    check(launch(queue.get(), kernel, count));
    check(clEnqueueReadBuffer(queue.get(), buffer.get(), CL_TRUE, (count - 1) * 4, 4, &value, 0,
                              nullptr, nullptr));
    return value;
  }

  Context context = newContext();
  Queue queue = newQueue(0, context.get());
  Memory buffer{made(clCreateBuffer, context.get(), 0, items * 4, nullptr)};
  Kernel kernel;
};

/// Source that no cache has seen, so that building it starts the compiler.
std::string unseen(const std::string& source) {
  return source + "\nconstant long salt = " +
         std::to_string(std::chrono::system_clock::now().time_since_epoch().count()) + ";";
}

std::string contentsOf(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

/// The number after a name in a status file of /proc.
unsigned long long fieldOf(const fs::path& task, const std::string& name, int base = 10) {
  const std::string status = contentsOf(task / "status");
  return std::stoull(status.substr(status.find("\n" + name + ":") + name.size() + 2), nullptr,
                     base);
}

std::vector<fs::path> driverThreads() {
  std::vector<fs::path> threads;
  for (const auto& task : fs::directory_iterator("/proc/self/task"))
    if (contentsOf(task.path() / "comm").starts_with("lanewise"))
      threads.push_back(task);
  return threads;
}

int statusAtExit(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

std::string processState() {
  std::ostringstream state;
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, nullptr, &mask);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    state << reinterpret_cast<void*>(action.sa_handler) << sigismember(&mask, signal);
  }
  stack_t alternate{};
  sigaltstack(nullptr, &alternate);
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  state << alternate.ss_sp << CPU_COUNT(&cpus) << std::setlocale(LC_ALL, nullptr)
        << std::locale().name() << std::fegetround() << fegetexcept() << fs::current_path();
  for (char** variable = environ; *variable; ++variable)
    state << *variable;
  return state.str();
}

TEST(Host, KeepsItsStateAndHearsNothing) {
  inNewProcess([] {
    std::setlocale(LC_ALL, "C.UTF-8");
    std::signal(SIGSEGV, [](int) { _exit(3); });
    std::fflush(stdout);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const std::string before = processState();
    const Session session(unseen(divide));
    EXPECT_EQ(session.apply(6), 3);
    EXPECT_NE(query<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE), 0U);
    EXPECT_CL(tryBuild(programFromSource("#warning hello\nnonsense")), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_EQ(processState(), before);
    ASSERT_TRUE(eventually([] { return !driverThreads().empty(); }));
    for (const fs::path& thread : driverThreads())
      for (const int signal : {SIGINT, SIGTERM, SIGCHLD, SIGUSR2})
        EXPECT_TRUE(fieldOf(thread, "SigBlk", 16) >> (signal - 1) & 1);
  });
}

TEST(Host, FloatingPointModesAndKernelsDoNotMix) {
  inNewProcess([] {
    // The pool's threads start in these modes too.
    std::fesetround(FE_TOWARDZERO);
    feenableexcept(FE_DIVBYZERO);
    const Session session;
    for (const size_t count : {size_t{1}, Session::items}) {
      setArgument(session.kernel, 1, 3.0F);
      EXPECT_EQ(session.apply(1, count), 0x1.555556p-2F);
      setArgument(session.kernel, 1, 0.0F);
      std::feclearexcept(FE_ALL_EXCEPT);
      EXPECT_GT(session.apply(1, count), FLT_MAX);
      EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
    }
    const volatile float one = 1;
    EXPECT_EQ(one / 3, 0x1.555554p-2F);
    EXPECT_EQ(fegetexcept(), FE_DIVBYZERO);
  });
}

TEST(Host, MayWaitOnASmallStack) {
  static const Session* session = nullptr;
  static float result = 0;
  const Session own(R"(kernel void k(global float* x, float step) {
    volatile float table[8000];
    for (int i = 0; i < 8000; ++i)
      table[i] = i * step;
    x[get_global_id(0)] = table[(int)x[get_global_id(0)]];
  })");
  own.apply(1, 1);
  session = &own;
  constexpr size_t stackBytes = 24 << 10;
  std::vector<char> memory(1 << 20, 'x');
  ucontext_t caller;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = &memory[memory.size() - stackBytes], .ss_size = stackBytes};
  fiber.uc_link = &caller;
  makecontext(
      &fiber,
      [] {
        for (int round = 0; round < 20; ++round)
          result = session->apply(7000, 1);
      },
      0);
  swapcontext(&caller, &fiber);
  EXPECT_EQ(result, 14000);
  EXPECT_EQ(std::string_view(memory.data(), memory.size() - stackBytes).find_first_not_of('x'),
            std::string::npos);
}

TEST(Host, ListingTheDeviceStartsNothing) {
  inNewProcess([] {
    EXPECT_FALSE(queryText(clGetDeviceInfo, device(), CL_DEVICE_NAME).empty());
    EXPECT_FALSE(queryText(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS).empty());
    EXPECT_EQ(fieldOf("/proc/self", "Threads"), 1U);
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
  });
}

TEST(Host, AnIdleDriverNeverRuns) {
  const Session session;
  session.apply(1);
  auto activity = [] {
    std::string all;
    for (const fs::path& thread : driverThreads()) {
      // A thread that waits for a compile in the background sleeps too, but has work left.
      if (contentsOf(thread / "status").find("State:\tS") == std::string::npos ||
          contentsOf(thread / "comm") == "lanewise-jit\n")
        return std::string();
      all += std::to_string(fieldOf(thread, "voluntary_ctxt_switches")) + ' ';
    }
    return all;
  };
  EXPECT_TRUE(eventually([&] {
    const std::string before = activity();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return !before.empty() && activity() == before;
  }));
}

TEST(Host, MayFork) {
  inNewProcess([] {
    alarm(500);
    const Session parent;
    for (int round = 0; round < 8; ++round) {
      for (int i = 0; i < 50; ++i)
        check(launch(parent.queue.get(), parent.kernel, Session::items));
      const pid_t child = fork();
      if (child == 0) {
        alarm(400);
        const Session fresh(round == 0 ? unseen(divide) : divide);
        // Nobody waits for this one, so the child needs threads of its own.
        const Event event = enqueue(clEnqueueTask, {}, fresh.queue.get(), fresh.kernel.get());
        std::exit(eventually([&] { return statusOf(event) == CL_COMPLETE; }) && fresh.apply(6) == 3
                      ? 0
                      : 1);
      }
      EXPECT_EQ(statusAtExit(child), 0);
      EXPECT_EQ(parent.apply(8), 4);
    }
  });
}

TEST(Host, MayExitWithWorkInFlight) {
  for (const char* source :
       {divide, "kernel void k(volatile global float* x, float y) { while (y > 0) *x = y; }"})
    inNewProcess([&] {
      alarm(300);
      static const Session session(source);
      for (int i = 0; i < 2000; ++i)
        check(launch(session.queue.get(), session.kernel, Session::items));
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    });
}

TEST(Host, HearsOfEveryFinishedCommandBeforeItExits) {
  inNewProcess(
      [] {
        const Session session;
        const Event gate(made(clCreateUserEvent, session.context.get()));
        cl_event waited = gate.get();
        for (int command = 0; command < 3; ++command) {
          cl_event marker = nullptr;
          check(clEnqueueMarkerWithWaitList(session.queue.get(), 1, &waited, &marker));
          auto report = [](cl_event, cl_int, void*) {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
            std::fputs("done ", stderr);
          };
          check(clSetEventCallback(Event(marker).get(), CL_COMPLETE, report, nullptr));
        }
        check(clSetUserEventStatus(waited, CL_COMPLETE));
        check(clFinish(session.queue.get()));
      },
      "^done done done $");
}

TEST(Host, KeepsItsEnvironmentWhileTheTopologyIsRead) {
  inNewProcess([] {
    cl_device_id cpu = device();
    std::atomic<bool> done = false;
    std::thread watcher([&, original = environ] {
      while (!done)
        ASSERT_EQ(*static_cast<char** volatile*>(&environ), original);
    });
    query<cl_ulong>(clGetDeviceInfo, cpu, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    done = true;
    watcher.join();
  });
}

TEST(Host, MayWorkInStaticDestructors) {
  inNewProcess(
      [] {
        // Made before the driver is loaded, so destroyed after everything of the driver's.
        static struct Last {
          std::unique_ptr<Session> session;
          ~Last() {
            std::fprintf(stderr, "%g %g", session->apply(6), Session(unseen(divide)).apply(8));
          }
        } last;
        last.session = std::make_unique<Session>();
        last.session->apply(1);
      },
      "^3 4$");
}

TEST(Host, MayHaveItsOwnLlvm) {
  inNewProcess([] {
    ASSERT_NE(dlopen(LANEWISE_SHARED_LLVM, RTLD_NOW | RTLD_GLOBAL), nullptr);
    EXPECT_EQ(Session(unseen(divide)).apply(6), 3);
  });
}

std::vector<int> allowedCpus() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    if (CPU_ISSET(cpu, &mask))
      cpus.push_back(cpu);
  return cpus;
}

void pinTo(int cpu) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  sched_setaffinity(0, sizeof one, &one);
}

cl_uint computeUnits() {
  return query<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_COMPUTE_UNITS);
}

TEST(SharedMachine, ThePoolFollowsEachProcessMask) {
  inNewProcess([] {
    const cl_uint units = computeUnits();
    for (const bool wholeProcess : {true, false}) {
      const pid_t child = fork();
      if (child == 0) {
        if (!wholeProcess)
          std::thread(pause).detach();
        pinTo(sched_getcpu());
        _exit(computeUnits() == (wholeProcess ? 1 : units) ? 0 : 1);
      }
      EXPECT_EQ(statusAtExit(child), 0) << wholeProcess;
    }
  });
}

TEST(SharedMachine, OneAllowedCpuIsEnough) {
  inNewProcess([] {
    pinTo(sched_getcpu());
    unsetenv("LANEWISE_THREADS");
    EXPECT_EQ(computeUnits(), 1U);
    const Session session;
    EXPECT_EQ(session.apply(6), 3);
    const Event event = enqueue(clEnqueueTask, {}, session.queue.get(), session.kernel.get());
    EXPECT_TRUE(eventually([&] { return statusOf(event) == CL_COMPLETE; }));
    for (const fs::path& thread : driverThreads())
      EXPECT_EQ(fieldOf(thread, "Cpus_allowed_list"), unsigned(sched_getcpu()));
  });
}

/// The affinity masks of all the pool's threads, each of which runs one native kernel.
std::multiset<std::vector<int>> masksOfThePool(const Session& session) {
  std::multiset<std::vector<int>> masks;
  std::mutex mutex;
  std::latch together(computeUnits());
  const std::function<void()> look = [&] {
    together.arrive_and_wait();
    const std::lock_guard lock(mutex);
    masks.insert(allowedCpus());
  };
  const Queue queue = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, session.context.get());
  for (cl_uint thread = 0; thread < computeUnits(); ++thread)
    enqueueCall(queue.get(), look);
  check(clFinish(queue.get()));
  return masks;
}

TEST(SharedMachine, ThePoolIsPinnedOnRequestAndTheApplicationNever) {
  for (const bool pin : {false, true})
    inNewProcess([pin] {
      setenv("LANEWISE_PIN", pin ? "1" : "0", 1);
      unsetenv("LANEWISE_THREADS");
      const std::vector<int> all = allowedCpus();
      const Session session;
      for (int launch = 0; launch < 200; ++launch)
        ASSERT_EQ(session.apply(6), 3);
      const auto masks = masksOfThePool(session);
      for (const std::vector<int>& mask : masks) {
        EXPECT_EQ(mask.size(), pin ? 1 : all.size());
        EXPECT_EQ(masks.count(mask), pin ? 1 : computeUnits());
      }
      EXPECT_EQ(allowedCpus(), all);
    });
}

TEST(SharedMachine, WorkEndsWhereverTheApplicationIs) {
  for (const char* pin : {"0", "1"})
    inNewProcess([pin] {
      setenv("LANEWISE_PIN", pin, 1);
      const Session session;
      for (const int cpu : allowedCpus()) {
        pinTo(cpu);
        EXPECT_EQ(session.apply(6), 3);
        const Event event = enqueue(clEnqueueTask, {}, session.queue.get(), session.kernel.get());
        EXPECT_TRUE(eventually([&] { return statusOf(event) == CL_COMPLETE; }));
        EXPECT_EQ(allowedCpus(), std::vector{cpu});
      }
    });
}

TEST(SharedMachine, RunningOutOfMemoryIsAnErrorCode) {
  inNewProcess([] {
    const Session session;
    session.apply(1);
    const Event gate(made(clCreateUserEvent, session.context.get()));
    enqueue(clEnqueueBarrierWithWaitList, {gate.get()}, session.queue.get());
    rlimit space{};
    getrlimit(RLIMIT_AS, &space);
    const rlimit tight{fieldOf("/proc/self", "VmSize") * 1024 + (16 << 20), space.rlim_max};
    setrlimit(RLIMIT_AS, &tight);
    const cl_int buffer = refusal(clCreateBuffer, session.context.get(), 0, 256 << 20, nullptr);
    cl_int command = CL_SUCCESS;
    while (command == CL_SUCCESS)
      command = launch(session.queue.get(), session.kernel, 1);
    const cl_int opened = clSetUserEventStatus(gate.get(), CL_COMPLETE);
    setrlimit(RLIMIT_AS, &space);
    EXPECT_CL(buffer, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    EXPECT_CL(command, CL_OUT_OF_HOST_MEMORY);
    EXPECT_CL(opened, CL_SUCCESS);
    // Launches that ran before the limit was lifted may have found no memory.
    clFinish(session.queue.get());
    EXPECT_EQ(session.apply(6), 3);
  });
}

TEST(SharedMachine, AllocationsStopAtTheDeviceMemorySize) {
  const auto total = query<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_GLOBAL_MEM_SIZE);
  const size_t each = total / 16 + 1;
  std::vector<Memory> buffers(15);
  for (Memory& buffer : buffers)
    buffer = newBuffer(each);
  EXPECT_CL(refusal(clCreateBuffer, context(), 0, each, nullptr), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  buffers.pop_back();
  EXPECT_TRUE(newBuffer(each));
}

TEST(SharedMachine, AnAllocationWaitsForMemoryThatCommandsStillHold) {
  const auto total = query<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_GLOBAL_MEM_SIZE);
  const std::function<void()> nap = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  };
  auto useAndRelease = [](const Memory& buffer) {
    enqueue(clEnqueueCopyBuffer, {}, queue(), buffer.get(), buffer.get(), 0, 1, 1);
  };
  enqueueCall(queue(), nap);
  for (int i = 0; i < 20; ++i)
    useAndRelease(newBuffer(total / 8));
  check(clFinish(queue()));

  // Commands that wait for the caller will free nothing.
  const Event gate = newUserEvent();
  enqueue(clEnqueueBarrierWithWaitList, {gate.get()}, queue());
  for (int i = 0; i < 7; ++i)
    useAndRelease(newBuffer(total / 8));
  EXPECT_CL(refusal(clCreateBuffer, context(), 0, total / 4, nullptr),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  check(clFinish(queue()));
}

TEST(Trace, IsValidJsonWithBuildsAndCommands) {
  const fs::path file = LANEWISE_BUILD_DIR "/trace of a test.json";
  std::ofstream(file) << "left by an earlier run";
  inNewProcess([&] {
    setenv("LANEWISE_TRACE", file.c_str(), 1);
    const Session session;
    session.apply(1);
    const pid_t child = fork();
    if (child == 0) {
      Session().apply(1);
      _exit(0);
    }
    waitpid(child, nullptr, 0);
    // The file is complete without any help from exit().
    _exit(0);
  });
  const char* const script = R"(
import json, sys
spans = json.load(open(sys.argv[1]))
assert all(s["ph"] == "X" and s["dur"] >= 0 and s["tid"] > 0 for s in spans)
processes = {s["pid"] for s in spans}
assert len(processes) == 2
for pid in processes:
    own = sorted((s for s in spans if s["pid"] == pid), key=lambda s: s["ts"])
    names = [s["name"] for s in own if s["cat"] != "code generation"]
    assert names == ["build", "fill buffer", "k", "read buffer"], names
    fill, kernel, read = [s["args"] for s in own if s["cat"] == "command"]
    start, size = (int(number, 0) for number in fill["writes"].split("+"))
    assert size == 4 << 16 and fill.keys() == {"writes"}, fill
    assert kernel["reads"] == kernel["writes"] == fill["writes"] and "indirect" in kernel, kernel
    assert read["reads"] == f"{start + size - 4:#x}+4" and read["writes"].endswith("+4"), read
)";
  const char* const command[] = {"python3", "-c", script, file.c_str(), nullptr};
  pid_t checker = 0;
  ASSERT_EQ(
      posix_spawnp(&checker, command[0], nullptr, nullptr, const_cast<char**>(command), environ),
      0);
  EXPECT_EQ(statusAtExit(checker), 0);
}

} // namespace
} // namespace lanewise::test
