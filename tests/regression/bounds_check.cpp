// LANEWISE_CHECK=bounds, which bounds_check.cmake sets.
#include "support/api.h"

#include <numeric>

namespace lanewise::test {
namespace {

class Bounds : public testing::Test {
protected:
  static constexpr size_t size = 1000;
  static constexpr size_t margin = 64;

  /// A kernel whose first argument is a buffer of `size` zeros, in the middle of `memory`.
  Kernel kernelOn(const char* source) {
    Kernel kernel = newKernel(source, listening.get());
    setArgument(kernel, 0, buffer.get());
    return kernel;
  }

  /// Runs the kernel, and returns what the context's callback was told.
  std::string complaint(const Kernel& kernel, size_t items, const size_t* local = nullptr) {
    testing::internal::CaptureStderr();
    const Event event =
        enqueue(clEnqueueNDRangeKernel, {}, own.get(), kernel.get(), 1, nullptr, &items, local);
    const cl_int status = clFinish(own.get());
    const std::string printed = testing::internal::GetCapturedStderr();
    std::string heard = listening.heard();
    EXPECT_CL(status, heard.empty() ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
    EXPECT_EQ(statusOf(event), status);
    EXPECT_EQ(printed.empty(), heard.empty());
    for (size_t i = 0; i < margin; ++i)
      EXPECT_EQ(memory[i] | memory[margin + size + i], 0) << "at " << i << " of a margin";
    return heard;
  }

  ListeningContext listening;
  Queue own = newQueue(0, listening.get());
  std::vector<int> memory = std::vector<int>(size + 2 * margin);
  Memory buffer{
      made(clCreateBuffer, listening.get(), CL_MEM_USE_HOST_PTR, size * 4, &memory[margin])};
};

#define EXPECT_SAYS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

const char* const shifted = R"(kernel void k(global int* out, long shift) {
  out[(long)get_global_id(0) + shift] = 1;
})";

TEST_F(Bounds, AccessesUpToTheEdgesPass) {
  const Kernel kernel = kernelOn(shifted);
  setArgument(kernel, 1, cl_long{0});
  EXPECT_EQ(complaint(kernel, size), "");
  EXPECT_EQ(std::reduce(memory.begin(), memory.end()), int{size});
}

TEST_F(Bounds, AWriteBeyondEitherEndIsNamedAndNotMade) {
  const Kernel kernel = kernelOn(shifted);
  setArgument(kernel, 1, cl_long{1});
  EXPECT_SAYS(complaint(kernel, size),
              "kernel 'k', line 2: work-item (999, 0, 0) writes 4 bytes at "
              "offset 4000 of argument 0 (out), which has 4000 bytes");
  setArgument(kernel, 1, cl_long{-1});
  EXPECT_SAYS(complaint(kernel, size), "work-item (0, 0, 0) writes 4 bytes at offset -4 ");
}

TEST_F(Bounds, AReadBetweenBarriersStopsOnlyItsWorkItem) {
  const Kernel kernel = kernelOn(R"(kernel void k(global int* data) {
    local int tile[100];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    int next = data[get_global_id(0) + 1];
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[get_global_id(0)] = 1 + (next > 5) + tile[99 - get_local_id(0)];
  })");
  const size_t local = 100;
  EXPECT_SAYS(complaint(kernel, size, &local), "line 5: work-item (999, 0, 0) reads 4 bytes");
  EXPECT_EQ(memory[margin + 998], 2);
  EXPECT_EQ(memory[margin + 999], 0);
}

TEST_F(Bounds, AVectorMustFitWhole) {
  const Kernel kernel = kernelOn("kernel void k(global int16* out) { out[get_global_id(0)] = 1; }");
  EXPECT_SAYS(complaint(kernel, 63), "work-item (62, 0, 0) writes 64 bytes at offset 3968");
}

TEST_F(Bounds, SharedAllocationsAndNullHaveBoundsToo) {
  const Kernel kernel = kernelOn(shifted);
  setArgument(kernel, 1, cl_long{-2});
  auto* shared = static_cast<int*>(clSVMAlloc(listening.get(), 0, 40, 0));
  check(clSetKernelArgSVMPointer(kernel.get(), 0, shared + 2));
  EXPECT_EQ(complaint(kernel, 10), "");
  EXPECT_SAYS(complaint(kernel, 11), "at offset 40 of argument 0 (out), which has 40 bytes");
  clSVMFree(listening.get(), shared);
  setArgument(kernel, 0, cl_mem{});
  EXPECT_SAYS(complaint(kernel, 1), "which is null");
}

} // namespace
} // namespace lanewise::test
