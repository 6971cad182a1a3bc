// Many threads, many commands, and large sizes.
#include "support/api.h"

#include <malloc.h>
#include <sys/mman.h>

#include <fstream>
#include <random>

namespace lanewise::test {
namespace {

const char* const add = "kernel void k(global int* x, int step) { x[get_global_id(0)] += step; }";

/// Works on a shared context at random, and checks its own buffer against a model.
void busyThread(unsigned seed, cl_command_queue shared, std::vector<Event>& board,
                std::mutex& mutex) {
  constexpr size_t items = 100'000;
  std::mt19937 random(seed);
  std::vector<int> data(items);
  Memory buffer = newBuffer(items * 4, CL_MEM_COPY_HOST_PTR, data.data());
  Kernel kernel = newKernel(add);
  Queue own = newQueue();
  Event last = enqueue(clEnqueueMarkerWithWaitList, {}, own.get());
  int expected = 0;
  for (int step = 0; step < 300; ++step) {
    cl_command_queue on = random() % 2 ? shared : own.get();
    switch (random() % 10) {
    case 0:
      kernel = random() % 2 ? newKernel(add) : Kernel(made(clCloneKernel, kernel.get()));
      break;
    case 1:
      own = newQueue(random() % 4);
      break;
    case 2: {
      Memory next = newBuffer(items * 4);
      last =
          enqueue(clEnqueueCopyBuffer, {last.get()}, on, buffer.get(), next.get(), 0, 0, items * 4);
      buffer = std::move(next);
      break;
    }
    case 3: {
      // Wait for another thread's event, and leave one in its place.
      const std::lock_guard lock(mutex);
      Event& slot = board[random() % board.size()];
      slot = enqueue(clEnqueueMarkerWithWaitList, {last.get(), slot.get()}, on);
      check(clSetEventCallback(slot.get(), CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr));
      break;
    }
    case 4: {
      const Event gate = newUserEvent();
      last = enqueue(clEnqueueBarrierWithWaitList, {last.get(), gate.get()}, on);
      clSVMFree(context(), clSVMAlloc(context(), 0, 64, 0));
      check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
      break;
    }
    case 5:
      last = enqueue(clEnqueueReadBuffer, {last.get()}, on, buffer.get(), CL_TRUE, 0, items * 4,
                     data.data());
      ASSERT_EQ(data[random() % items], expected);
      check(clFinish(on));
      break;
    default:
      setArgument(kernel, 0, buffer.get());
      setArgument(kernel, 1, step);
      expected += step;
      last = enqueue(clEnqueueNDRangeKernel, {last.get()}, on, kernel.get(), 1, nullptr, &items,
                     nullptr);
    }
  }
  enqueue(clEnqueueReadBuffer, {last.get()}, own.get(), buffer.get(), CL_TRUE, 0, items * 4,
          data.data());
  EXPECT_TRUE(data == std::vector(items, expected));
}

TEST(Load, EightThreadsShareAContext) {
  const Queue shared = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::mutex mutex;
  std::vector<Event> board(4);
  for (Event& slot : board)
    slot = enqueue(clEnqueueMarkerWithWaitList, {}, shared.get());
  {
    std::vector<std::jthread> threads(8);
    for (unsigned seed = 0; seed < threads.size(); ++seed)
      threads[seed] = std::jthread([&, seed] { busyThread(seed, shared.get(), board, mutex); });
  }
  EXPECT_CL(clFinish(shared.get()), CL_SUCCESS);
}

// In the next two, quadratic time would outlast the test's time limit, and recursion the stack.

TEST(Load, AHundredThousandCommandsQueueUp) {
  int count = 0;
  const Memory buffer = wrap(&count, sizeof count);
  const Kernel kernel = newKernel(add);
  setArgument(kernel, 0, buffer.get());
  setArgument(kernel, 1, 1);
  const Event gate = newUserEvent();
  enqueue(clEnqueueBarrierWithWaitList, {gate.get()}, queue());
  for (int i = 0; i < 100'000; ++i)
    check(launch(queue(), kernel, 1));
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  check(clFinish(queue()));
  EXPECT_EQ(count, 100'000);
}

TEST(Load, AChainOfAHundredThousandEventsEndsOrFails) {
  const Queue queues[] = {newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), newQueue()};
  for (const cl_int outcome : {CL_COMPLETE, -1}) {
    const Event gate = newUserEvent();
    Event last = enqueue(clEnqueueMarkerWithWaitList, {gate.get()}, queue());
    for (int i = 0; i < 100'000; ++i)
      last = enqueue(clEnqueueMarkerWithWaitList, {last.get()}, queues[i / 10 % 2].get());
    check(clSetUserEventStatus(gate.get(), outcome));
    EXPECT_CL(waitFor(last),
              outcome < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
  }
}

/// The heap in use, and the mappings that hold code.
size_t footprint() {
  const struct mallinfo2 heap = mallinfo2();
  size_t bytes = heap.uordblks + heap.hblkhd;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);)
    if (line.find(" r-xp 00000000 00:00 ") != std::string::npos)
      bytes += std::stoull(line.substr(line.find('-') + 1), nullptr, 16) -
               std::stoull(line, nullptr, 16);
  return bytes;
}

/// Fails if the rounds after the first tenth keep more than a few bytes each.
void expectFlatMemory(int rounds, const std::function<void(int)>& round) {
  size_t before = 0;
  for (int i = 0; i < rounds; ++i) {
    if (i == rounds / 10)
      before = footprint();
    round(i);
  }
  EXPECT_LT(footprint(), before + (128 << 10));
}

TEST(FlatMemory, AfterAMillionLaunches) {
  int count = 0;
  const Memory buffer = wrap(&count, sizeof count);
  const Kernel kernel = newKernel(add);
  setArgument(kernel, 1, 1);
  expectFlatMemory(10'000, [&](int) {
    setArgument(kernel, 0, buffer.get());
    for (int i = 0; i < 99; ++i)
      check(launch(queue(), kernel, 1));
    launchAndWait(kernel, {{1}});
  });
  EXPECT_EQ(count, 1'000'000);
}

TEST(FlatMemory, AfterTenThousandBuilds) {
  std::vector<int> count(1);
  expectFlatMemory(10'000, [&](int round) {
    run(build(add + std::string(round % 4, ' ')), "k", {{1}}, count, 1);
  });
  EXPECT_EQ(count[0], 10'000);
}

TEST(LargeSizes, RangesAndBuffersPassFourBillion) {
  constexpr size_t size = (size_t{1} << 32) + 4096;
  // Only the pages that are touched take memory.
  void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  {
    const Memory buffer = wrap(memory, size);
    const Kernel kernel = newKernel(R"(kernel void k(global uchar* x) {
      size_t i = get_global_id(0);
      if ((uint)i == 4000)
        x[i] += 1 + (i >> 32);
    })");
    setArgument(kernel, 0, buffer.get());
    const cl_uchar ten = 10;
    enqueue(clEnqueueFillBuffer, {}, queue(), buffer.get(), &ten, 1, size - 4096, 4096);
    launchAndWait(kernel, {{size}});
    for (const auto& [offset, expected] : {std::pair(size_t{4000}, 1), std::pair(size - 96, 12)}) {
      cl_uchar value = 0;
      enqueue(clEnqueueReadBuffer, {}, queue(), buffer.get(), CL_TRUE, offset, 1, &value);
      EXPECT_EQ(value, expected);
    }
  }
  munmap(memory, size);
}

TEST(LargeSizes, ImpossiblePrivateMemoryIsRefused) {
  const Kernel kernel = newKernel(R"(kernel void k(global int* x) {
    int table[1 << 28];
    table[x[0]] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    x[1] = table[x[2]];
  })");
  const Memory buffer = newBuffer(12);
  setArgument(kernel, 0, buffer.get());
  const size_t items = 4096;
  EXPECT_CL(clEnqueueNDRangeKernel(queue(), kernel.get(), 1, nullptr, &items, &items, 0, nullptr,
                                   nullptr),
            CL_OUT_OF_RESOURCES);
}

} // namespace
} // namespace lanewise::test
