// Runs beside PoCL and Intel's runtime, each with its own LLVM, in one process.
#include "support/api.h"

namespace lanewise::test {
namespace {

TEST(Peers, ShareAProcessWithUs) {
  cl_platform_id platforms[3];
  cl_uint count = 0;
  check(clGetPlatformIDs(3, platforms, &count));
  ASSERT_EQ(count, 3U) << "scripts/setup --peers installs the other two drivers";

  // In turn, twice, so that each builds and runs both before and after the others have.
  for (int round = 0; round < 6; ++round) {
    cl_device_id cpu = nullptr;
    check(clGetDeviceIDs(platforms[round % 3], CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr));
    const Context own(made(clCreateContext, nullptr, 1, &cpu, nullptr, nullptr));
    const Queue commands(made(clCreateCommandQueue, own.get(), cpu, 0));
    const Kernel kernel =
        newKernel("kernel void k(global int* x) { x[get_global_id(0)] = " + std::to_string(round) +
                      " + get_global_id(0); }",
                  own.get());
    const Memory buffer(made(clCreateBuffer, own.get(), 0, 4000, nullptr));
    setArgument(kernel, 0, buffer.get());
    check(launch(commands.get(), kernel, 1000));
    int last = 0;
    enqueue(clEnqueueReadBuffer, {}, commands.get(), buffer.get(), CL_TRUE, 3996, 4, &last);
    EXPECT_EQ(last, 999 + round);
  }
}

} // namespace
} // namespace lanewise::test
