// The platform, devices, contexts and queues, handles, and error reports.
#include "support/api.h"

#include <CL/cl_icd.h>
#include <sched.h>

#include <set>

namespace lanewise::test {
namespace {

/// What the ICD specification puts at the start of every object.
struct IcdHeader {
  cl_icd_dispatch* dispatch;
  void* dispatchData;
};

const IcdHeader& headerOf(void* handle) {
  return *static_cast<IcdHeader*>(handle);
}

TEST(Platform, DescribesItself) {
  EXPECT_EQ(queryText(clGetPlatformInfo, platform(), CL_PLATFORM_NAME), "Lanewise");
  EXPECT_TRUE(queryText(clGetDeviceInfo, device(), CL_DEVICE_VERSION).starts_with("OpenCL 3.0 "));
  EXPECT_TRUE(queryText(clGetDeviceInfo, device(), CL_DEVICE_OPENCL_C_VERSION)
                  .starts_with("OpenCL C 1.2 "));
  EXPECT_EQ(query<cl_version>(clGetDeviceInfo, device(), CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR),
            cl_version(CL_MAKE_VERSION(1, 2, 0)));
  std::string names;
  for (const auto& extension :
       queryArray<cl_name_version>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS_WITH_VERSION))
    names += (names.empty() ? "" : " ") + std::string(extension.name);
  EXPECT_EQ(names, queryText(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS));
}

TEST(Platform, ListsItsDeviceByType) {
  cl_device_id found = nullptr;
  cl_uint count = 7;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_DEFAULT, 1, &found, nullptr));
  EXPECT_EQ(found, device());
  EXPECT_CL(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, nullptr, &count),
            CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0U);
  EXPECT_CL(clGetDeviceIDs(platform(), 1 << 20, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
}

TEST(Icd, NoDispatchSlotIsNull) {
  const auto* slots = reinterpret_cast<void* const*>(headerOf(platform()).dispatch);
  for (size_t slot = 0; slot < sizeof(cl_icd_dispatch) / sizeof(void*); ++slot)
    EXPECT_NE(slots[slot], nullptr) << "slot " << slot;
  EXPECT_CL(refusal(clCreateFromGLBuffer, context(), 0, 1), CL_INVALID_OPERATION);
  EXPECT_CL(refusal(clCreatePipe, context(), 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_CL(clUnloadCompiler(), CL_SUCCESS);
}

TEST(Icd, OffersVersion2) {
  const cl_icd_dispatch& table = *headerOf(platform()).dispatch;
  EXPECT_EQ(reinterpret_cast<intptr_t>(table.clGetPlatformIDs), CL_ICD2_TAG_KHR);
  EXPECT_EQ(reinterpret_cast<intptr_t>(table.clUnloadCompiler), CL_ICD2_TAG_KHR);
  const auto lookUp = EXTENSION(clIcdGetFunctionAddressForPlatformKHR);
  EXPECT_EQ(lookUp(platform(), "clFinish"), reinterpret_cast<void*>(table.clFinish));
  EXPECT_EQ(lookUp(platform(), "clNoSuchFunction"), nullptr);

  // Play the loader's part, through the table, and then put back what the real one gave.
  const auto setData = EXTENSION(clIcdSetPlatformDispatchDataKHR);
  cl_platform_id ours = platform();
  cl_device_id cpu = device();
  void* const original = headerOf(ours).dispatchData;
  int token = 0;
  check(setData(ours, &token));
  cl_context fresh = made(table.clCreateContext, nullptr, 1, &cpu, nullptr, nullptr);
  cl_event event = made(table.clCreateUserEvent, fresh);
  for (void* handle : std::initializer_list<void*>{ours, cpu, fresh, event})
    EXPECT_EQ(headerOf(handle).dispatchData, &token);
  check(table.clReleaseEvent(event));
  check(table.clReleaseContext(fresh));
  check(setData(ours, original));
}

TEST(Errors, ReachTheCallbackWithTheirCause) {
  ListeningContext listening;
  const Memory buffer(made(clCreateBuffer, listening.get(), 0, 16, nullptr));
  char bytes[32];
  EXPECT_CL(clEnqueueReadBuffer(newQueue(0, listening.get()).get(), buffer.get(), CL_TRUE, 4, 32,
                                bytes, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(listening.heard(), "clEnqueueReadBuffer: CL_INVALID_VALUE: 32 bytes at offset 4 do "
                               "not fit in a buffer of 16");
  EXPECT_CL(clEnqueueReadBuffer(queue(), buffer.get(), CL_TRUE, 0, 4, bytes, 0, nullptr, nullptr),
            CL_INVALID_CONTEXT);
}

TEST(Errors, ReachStderrOnRequest) {
  inNewProcess(
      [] {
        setenv("LANEWISE_LOG", "1", 1);
        refusal(clCreateBuffer, context(), 0, 0, nullptr);
      },
      "^lanewise: clCreateBuffer: CL_INVALID_BUFFER_SIZE: a buffer has 1 to [0-9]+ bytes, not "
      "0\n$");
}

TEST(Errors, AShortAnswerBufferIsLeftAlone) {
  char text[4] = "abc";
  EXPECT_CL(clGetPlatformInfo(platform(), CL_PLATFORM_NAME, sizeof text, text, nullptr),
            CL_INVALID_VALUE);
  EXPECT_STREQ(text, "abc");
  EXPECT_CL(clGetDeviceInfo(device(), 0xbad, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST(Handles, OfAnotherTypeAreRefused) {
  void* const wrong = device();
  EXPECT_CL(clRetainContext(cl_context(wrong)), CL_INVALID_CONTEXT);
  EXPECT_CL(clFinish(cl_command_queue(wrong)), CL_INVALID_COMMAND_QUEUE);
  EXPECT_CL(clReleaseMemObject(cl_mem(wrong)), CL_INVALID_MEM_OBJECT);
  EXPECT_CL(clRetainSampler(cl_sampler(wrong)), CL_INVALID_SAMPLER);
  EXPECT_CL(clRetainProgram(cl_program(wrong)), CL_INVALID_PROGRAM);
  EXPECT_CL(clRetainKernel(cl_kernel(wrong)), CL_INVALID_KERNEL);
  EXPECT_CL(clRetainEvent(cl_event(wrong)), CL_INVALID_EVENT);
  EXPECT_CL(clRetainDevice(cl_device_id(context())), CL_INVALID_DEVICE);
}

TEST(Handles, LiveWhileTheDriverNeedsThem) {
  std::string order;
  cl_context owner = newContext().release();
  Queue user = newQueue(0, owner);
  check(clSetContextDestructorCallback(
      owner, [](cl_context, void* text) { *static_cast<std::string*>(text) += "1"; }, &order));
  check(clSetContextDestructorCallback(
      owner, [](cl_context, void* text) { *static_cast<std::string*>(text) += "2"; }, &order));
  check(clReleaseContext(owner));
  EXPECT_CL(clReleaseContext(owner), CL_INVALID_CONTEXT);
  EXPECT_EQ(query<cl_context>(clGetCommandQueueInfo, user.get(), CL_QUEUE_CONTEXT), owner);
  check(clRetainContext(owner));
  user.reset();
  EXPECT_EQ(order, "");
  check(clReleaseContext(owner));
  EXPECT_EQ(order, "21");
}

TEST(Properties, AreCheckedAndGivenBack) {
  const std::vector<cl_queue_properties> given{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const Queue timed(made(clCreateCommandQueueWithProperties, context(), device(), given.data()));
  EXPECT_EQ(queryArray<cl_queue_properties>(clGetCommandQueueInfo, timed.get(),
                                            CL_QUEUE_PROPERTIES_ARRAY),
            given);
  const cl_queue_properties twice[] = {CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0};
  EXPECT_CL(refusal(clCreateCommandQueueWithProperties, context(), device(), twice),
            CL_INVALID_VALUE);
  EXPECT_CL(refusal(clCreateCommandQueue, context(), device(),
                    CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
            CL_INVALID_QUEUE_PROPERTIES);
}

TEST(Features, ThatAreDisabledAreNotReported) {
  inNewProcess([] {
    setenv("LANEWISE_DISABLE", "cl_khr_fp64,__opencl_c_images,cl_intel_unified_shared_memory", 1);
    EXPECT_EQ(query<cl_bitfield>(clGetDeviceInfo, device(), CL_DEVICE_DOUBLE_FP_CONFIG), 0U);
    EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE), 0U);
    EXPECT_FALSE(query<cl_bool>(clGetDeviceInfo, device(), CL_DEVICE_IMAGE_SUPPORT));
    EXPECT_CL(refusal(clCreateSamplerWithProperties, context(), nullptr), CL_INVALID_OPERATION);
    EXPECT_EQ(EXTENSION(clHostMemAllocINTEL), nullptr);
  });
}

std::set<int> allowedCpus() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  std::set<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    if (CPU_ISSET(cpu, &mask))
      cpus.insert(cpu);
  return cpus;
}

TEST(SubDevices, ShareOutTheCpus) {
  inNewProcess([] {
    setenv("LANEWISE_THREADS", "2", 1);
    const std::set<int> all = allowedCpus();
    const cl_device_partition_property tooMany[] = {CL_DEVICE_PARTITION_BY_COUNTS, 2, 1, 0, 0};
    EXPECT_CL(clCreateSubDevices(device(), tooMany, 0, nullptr, nullptr),
              CL_INVALID_DEVICE_PARTITION_COUNT);
    const cl_device_partition_property whole[] = {CL_DEVICE_PARTITION_EQUALLY, 2, 0};
    EXPECT_CL(clCreateSubDevices(device(), whole, 0, nullptr, nullptr), CL_DEVICE_PARTITION_FAILED);
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_device_id parts[2];
    check(clCreateSubDevices(device(), equally, 2, parts, nullptr));
    const Context both(made(clCreateContext, nullptr, 2, parts, nullptr, nullptr));

    std::set<int> seen;
    const std::function<void()> look = [&] { seen = allowedCpus(); };
    std::multiset<int> used;
    for (cl_device_id part : parts) {
      EXPECT_EQ(query<cl_device_id>(clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE), device());
      const Queue own(made(clCreateCommandQueue, both.get(), part, 0));
      check(clReleaseDevice(part));
      check(waitFor(enqueueCall(own.get(), look)));
      used.insert(seen.begin(), seen.end());
    }
    EXPECT_EQ(std::set(used.begin(), used.end()), all);
    EXPECT_EQ(used.size(), std::max<size_t>(all.size(), 2));
    check(waitFor(enqueueCall(queue(), look)));
    EXPECT_EQ(seen, all);
    EXPECT_EQ(allowedCpus(), all);
  });
}

} // namespace
} // namespace lanewise::test
