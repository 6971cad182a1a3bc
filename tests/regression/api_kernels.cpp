// Programs, kernel arguments and launches, as far as the runtime decides them.
#include "support/api.h"

#include <array>
#include <random>

namespace lanewise::test {
namespace {

const char* const store =
    "kernel void k(global int* out, int value) { out[get_global_id(0)] = value; }";

TEST(Arguments, OfEveryKindArrive) {
  struct Mixed {
    cl_char small;
    cl_double wide;
    cl_int many[200];
  };
  Mixed mixed{3, 0.5, {}};
  mixed.many[199] = 100;
  cl_long16 vector{};
  vector.s[15] = 1000;
  std::vector<double> out(2);
  run(build(R"(
    typedef struct { char small; double wide; int many[200]; } Mixed;
    kernel void k(global double* out, char c, Mixed m, local char* a, long16 v, local long16* b,
                  constant int* table, global int* absent) {
      a[0] = c;
      b[0] = v;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[0] = a[0] + m.small + m.wide + m.many[199] + b[0].sf + table[1] + (absent ? -1e6 : 0);
      out[1] = (size_t)b % 128;
    })"),
      "k", {{1}}, out, cl_char{20}, mixed, Local{1}, vector, Local{128}, std::vector{0, 10000},
      cl_mem{});
  EXPECT_EQ(out, (std::vector{11123.5, 0.0}));
}

TEST(Arguments, ThatAreWrongAreRefusedByName) {
  ListeningContext listening;
  const Queue own = newQueue(0, listening.get());
  const Kernel kernel = newKernel(store, listening.get());
  const cl_long wide = 12345;
  EXPECT_CL(clSetKernelArg(kernel.get(), 2, 4, &wide), CL_INVALID_ARG_INDEX);
  EXPECT_CL(clSetKernelArg(kernel.get(), 1, 4, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_CL(clSetKernelArg(kernel.get(), 0, 8, &wide), CL_INVALID_MEM_OBJECT);
  EXPECT_CL(clSetKernelArg(kernel.get(), 1, 8, &wide), CL_INVALID_ARG_SIZE);
  EXPECT_NE(listening.heard().find("argument 1 (value) of kernel 'k' takes 4 bytes, not 8"),
            std::string::npos);

  setArgument(kernel, 1, 1);
  EXPECT_CL(launch(own.get(), kernel, 1), CL_INVALID_KERNEL_ARGS);
  setArgument(kernel, 0, Memory(made(clCreateBuffer, listening.get(), 0, 4, nullptr)).get());
  EXPECT_CL(launch(own.get(), kernel, 1), CL_INVALID_KERNEL_ARGS);
  EXPECT_NE(listening.heard().find("has been released"), std::string::npos);
}

TEST(Arguments, ASamplerMustBeOne) {
  const Kernel kernel = newKernel("kernel void k(sampler_t sampler) {}");
  EXPECT_CL(clSetKernelArg(kernel.get(), 0, sizeof(cl_sampler), nullptr), CL_INVALID_SAMPLER);
  const Memory buffer = newBuffer(4);
  cl_mem handle = buffer.get();
  EXPECT_CL(clSetKernelArg(kernel.get(), 0, sizeof handle, &handle), CL_INVALID_SAMPLER);
}

TEST(Arguments, AreTakenAtEnqueueAndByAClone) {
  int first = 0;
  int second = 0;
  const Memory a = wrap(&first, 4);
  const Memory b = wrap(&second, 4);
  Kernel kernel = newKernel(store);
  const Event gate = newUserEvent();
  enqueue(clEnqueueBarrierWithWaitList, {gate.get()}, queue());
  setArgument(kernel, 0, a.get());
  setArgument(kernel, 1, 1);
  check(launch(queue(), kernel, 1));
  setArgument(kernel, 1, 2);
  Kernel clone(made(clCloneKernel, kernel.get()));
  setArgument(kernel, 1, 3);
  setArgument(clone, 0, b.get());
  check(launch(queue(), clone, 1));
  // The launches alone now keep the code alive.
  kernel.reset();
  clone.reset();
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  check(clFinish(queue()));
  EXPECT_EQ(first, 1);
  EXPECT_EQ(second, 2);
}

TEST(Ranges, RunEveryWorkItemOnce) {
  const Program program = build(R"(
    #define ID(d) (get_global_id(d) - get_global_offset(d))
    #define INDEX ID(0) + get_global_size(0) * (ID(1) + get_global_size(1) * ID(2))
    kernel void plain(global int* visits) { visits[INDEX] += 1; }
    kernel void grouped(global int* visits) { barrier(CLK_GLOBAL_MEM_FENCE); visits[INDEX] += 1; })",
                                "-cl-std=CL3.0");
  std::mt19937 random(3);
  for (int round = 0; round < 100; ++round) {
    Range range;
    size_t items = 1;
    for (size_t dimensions = 1 + random() % 3; dimensions > 0; --dimensions) {
      items *= range.global.emplace_back(1 + random() % 19);
      range.offset.push_back(random() % 2 * (size_t{1} << 40));
      if (round % 4 < 2)
        range.local.push_back(1 + random() % 5);
    }
    std::vector<int> visits(items);
    run(program, round % 2 ? "plain" : "grouped", range, visits);
    ASSERT_EQ(visits, std::vector(items, 1)) << round;
  }
}

TEST(Ranges, ThatAreWrongAreRefused) {
  const Kernel kernel = newKernel("kernel void k(local int* room) {}");
  check(clSetKernelArg(kernel.get(), 0, 4, nullptr));
  using Sizes = std::array<size_t, 3>;
  auto status = [&](cl_uint dimensions, Sizes global, Sizes local, Sizes offset = {}) {
    return clEnqueueNDRangeKernel(queue(), kernel.get(), dimensions, offset.data(), global.data(),
                                  local.data(), 0, nullptr, nullptr);
  };
  EXPECT_CL(status(0, {1}, {1}), CL_INVALID_WORK_DIMENSION);
  EXPECT_CL(status(1, {10}, {4}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_CL(status(1, {10}, {0}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_CL(status(2, {128, 128}, {128, 128}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_CL(status(1, {8192}, {8192}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_CL(status(1, {2}, {1}, {SIZE_MAX}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_CL(status(2, {SIZE_MAX, 2}, {1, 1}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_CL(status(1, {0}, {4}), CL_SUCCESS);
  for (const size_t size :
       {query<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_LOCAL_MEM_SIZE) + 1, SIZE_MAX}) {
    check(clSetKernelArg(kernel.get(), 0, size, nullptr));
    EXPECT_CL(status(1, {1}, {1}), CL_OUT_OF_RESOURCES);
  }
}

TEST(Ranges, TakeTheRequiredLocalSize) {
  const Program program = build(R"(
    __attribute__((reqd_work_group_size(3, 1, 1)))
    kernel void k(global int* out) { *out = get_local_size(0); })");
  std::vector<int> out(1);
  run(program, "k", {{12}}, out);
  EXPECT_EQ(out[0], 3);
  EXPECT_THROW(run(program, "k", {{12}, {4}}, out), std::runtime_error);
}

/// Each of two work-groups waits for the other, so they end only if they run at the same time.
void meet(const std::function<void(cl_event)>& wait) {
  const Kernel kernel = newKernel(R"(kernel void k(volatile global int* arrived) {
    atomic_inc(arrived);
    while (atomic_or(arrived, 0) < 2 + 0 * (int)get_group_id(0)) {}
  })");
  for (int round = 0; round < 5; ++round) {
    int arrived = 0;
    const Memory buffer = wrap(&arrived, sizeof arrived);
    setArgument(kernel, 0, buffer.get());
    const size_t global = 2, local = 1;
    wait(enqueue(clEnqueueNDRangeKernel, {}, queue(), kernel.get(), 1, nullptr, &global, &local)
             .get());
    EXPECT_EQ(arrived, 2);
  }
}

TEST(Threads, ALaunchOfTwoWorkItemsGetsTwo) {
  inNewProcess([] {
    setenv("LANEWISE_THREADS", "2", 1);
    alarm(300);
    meet([](cl_event event) { check(clWaitForEvents(1, &event)); });
    meet([](cl_event event) {
      eventually([&] {
        return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= 0;
      });
    });
  });
}

TEST(Threads, AWaitRunsNothingThatItDoesNotNeed) {
  inNewProcess([] {
    setenv("LANEWISE_THREADS", "2", 1);
    alarm(300);
    const Kernel spin =
        newKernel("kernel void k(volatile global int* go) { while (!atomic_or(go, 0)) {} }");
    const Kernel other = newKernel(store);
    const Memory out = newBuffer(4);
    setArgument(other, 0, out.get());
    setArgument(other, 1, 1);
    const Queue second = newQueue();
    for (int round = 0; round < 20; ++round) {
      std::atomic<int> go = 0;
      check(clSetKernelArgSVMPointer(spin.get(), 0, &go));
      check(launch(second.get(), spin, 1));
      check(launch(queue(), other, 1));
      EXPECT_CL(clFinish(queue()), CL_SUCCESS);
      go = 1;
      check(clFinish(second.get()));
    }
  });
}

cl_int buildStatus(const Program& program) {
  return query<cl_build_status>(clGetProgramBuildInfo, program.get(), device(),
                                CL_PROGRAM_BUILD_STATUS);
}

TEST(Programs, GoThroughTheirStates) {
  const Program program = programFromSource("kernel void k(global int* out) { *out = VALUE; }");
  EXPECT_CL(buildStatus(program), CL_BUILD_NONE);
  EXPECT_CL(refusal(clCreateKernel, program.get(), "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  int calls = 0;
  EXPECT_CL(clBuildProgram(
                program.get(), 0, nullptr, "",
                [](cl_program, void* count) { ++*static_cast<int*>(count); }, &calls),
            CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(calls, 1);
  EXPECT_CL(buildStatus(program), CL_BUILD_ERROR);
  for (const int value : {1, 2}) {
    check(tryBuild(program, "-DVALUE=" + std::to_string(value)));
    std::vector<int> out(1);
    run(program, "k", {{1}}, out);
    EXPECT_EQ(out[0], value);
  }
  EXPECT_CL(refusal(clCreateKernel, program.get(), "other"), CL_INVALID_KERNEL_NAME);
  const Kernel attached = kernelOf(program, "k");
  EXPECT_CL(tryBuild(program, "-DVALUE=3"), CL_INVALID_OPERATION);
}

TEST(Programs, KeepAnExecutableForEachSubDevice) {
  inNewProcess([] {
    setenv("LANEWISE_THREADS", "2", 1);
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_device_id parts[] = {nullptr, nullptr, device()};
    check(clCreateSubDevices(device(), equally, 2, parts, nullptr));
    const Context both(made(clCreateContext, nullptr, 3, parts, nullptr, nullptr));
    const char* source = "kernel void k(global int* out) { *out = VALUE; }";
    const Program program(made(clCreateProgramWithSource, both.get(), 1, &source, nullptr));
    // The parent stands for both, until one gets a build of its own.
    check(clBuildProgram(program.get(), 1, &parts[2], "-DVALUE=1", nullptr, nullptr));
    check(clBuildProgram(program.get(), 1, &parts[1], "-DVALUE=2", nullptr, nullptr));
    const Kernel kernel = kernelOf(program, "k");
    for (const int index : {0, 1}) {
      int out = 0;
      const Queue own(made(clCreateCommandQueue, both.get(), parts[index], 0));
      check(clSetKernelArgSVMPointer(kernel.get(), 0, &out));
      check(launch(own.get(), kernel, 1));
      check(clFinish(own.get()));
      EXPECT_EQ(out, index + 1);
      check(clReleaseDevice(parts[index]));
    }
  });
}

} // namespace
} // namespace lanewise::test
