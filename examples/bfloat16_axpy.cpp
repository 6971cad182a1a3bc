// Runs y = a * x + y on bfloat16 vectors from a SPIR-V module, checks the result and times it.
// Usage: bfloat16_axpy bfloat16_axpy.spv
#include <CL/cl_ext.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

using Bfloat16 = uint16_t;

float widen(Bfloat16 value) {
  return std::bit_cast<float>(uint32_t{value} << 16);
}

/// Rounds a finite value to nearest even.
Bfloat16 narrow(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

void require(bool condition, const std::string& complaint) {
  if (condition)
    return;
  std::fprintf(stderr, "bfloat16_axpy: %s\n", complaint.c_str());
  std::exit(EXIT_FAILURE);
}

void check(cl_int status, const std::string& step) {
  require(status == CL_SUCCESS, step + " failed with OpenCL error " + std::to_string(status));
}

bool hasBfloat16(cl_device_id device) {
  size_t bytes = 0;
  if (clGetDeviceInfo(device, CL_DEVICE_SPIRV_EXTENSIONS_KHR, 0, nullptr, &bytes) != CL_SUCCESS)
    return false;
  std::vector<const char*> names(bytes / sizeof(const char*));
  clGetDeviceInfo(device, CL_DEVICE_SPIRV_EXTENSIONS_KHR, bytes, names.data(), nullptr);
  return std::ranges::count(names, std::string_view("SPV_KHR_bfloat16")) > 0;
}

cl_device_id findDevice() {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count), "finding an OpenCL driver");
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    cl_device_id device = nullptr;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS &&
        hasBfloat16(device))
      return device;
  }
  return nullptr;
}

cl_kernel buildKernel(cl_context context, cl_device_id device, const char* path) {
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), std::string("can't open ") + path);
  const std::string module(std::istreambuf_iterator<char>(file), {});
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithIL(context, module.data(), module.size(), &status);
  check(status, "reading the module");
  if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
    std::vector<char> log(1 << 16);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
    require(false, log.data());
  }
  cl_kernel kernel = clCreateKernel(program, "axpy", &status);
  check(status, "creating the kernel");
  clReleaseProgram(program);
  return kernel;
}

cl_mem upload(cl_context context, std::vector<Bfloat16>& values) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(Bfloat16),
                                 values.data(), &status);
  check(status, "creating a buffer");
  return buffer;
}

/// Returns how many seconds the launch took.
double launch(cl_command_queue queue, cl_kernel kernel, size_t count) {
  const auto start = std::chrono::steady_clock::now();
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr),
        "launching the kernel");
  check(clFinish(queue), "running the kernel");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

int main(int argumentCount, char** arguments) {
  require(argumentCount == 2, "usage: bfloat16_axpy bfloat16_axpy.spv");
  cl_device_id device = findDevice();
  require(device, "no OpenCL device has SPV_KHR_bfloat16");
  char name[256] = "";
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr);
  std::printf("Device:     %s\n", name);

  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status, "creating a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
  check(status, "creating a queue");
  cl_kernel kernel = buildKernel(context, device, arguments[1]);

  constexpr size_t count = 1 << 25;
  const Bfloat16 a = narrow(1.5F);
  std::vector<Bfloat16> x(count);
  std::vector<Bfloat16> y(count);
  for (size_t i = 0; i < count; ++i) {
    x[i] = narrow(float(i % 1009) / 7);
    y[i] = narrow(float(i % 997) - 500);
  }
  cl_mem xBuffer = upload(context, x);
  cl_mem yBuffer = upload(context, y);
  check(clSetKernelArg(kernel, 0, sizeof a, &a), "setting a");
  check(clSetKernelArg(kernel, 1, sizeof xBuffer, &xBuffer), "setting x");
  check(clSetKernelArg(kernel, 2, sizeof yBuffer, &yBuffer), "setting y");

  launch(queue, kernel, count);
  std::vector<Bfloat16> result(count);
  check(clEnqueueReadBuffer(queue, yBuffer, CL_TRUE, 0, count * sizeof(Bfloat16), result.data(), 0,
                            nullptr, nullptr),
        "reading the result");
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i)
    wrong += result[i] != narrow(widen(a) * widen(x[i]) + widen(y[i]));
  require(wrong == 0, std::to_string(wrong) + " results differ from the host's");
  std::printf("Result:     all %zu values of a * x + y match the host's, bit for bit\n", count);

  constexpr int launches = 20;
  double seconds = 0;
  for (int repeat = 0; repeat < launches; ++repeat)
    seconds += launch(queue, kernel, count) / launches;
  std::printf("Throughput: %.1f billion values/s, %.1f GB/s (mean of %d launches)\n",
              count / seconds / 1e9, 3 * sizeof(Bfloat16) * count / seconds / 1e9, launches);

  clReleaseMemObject(xBuffer);
  clReleaseMemObject(yBuffer);
  clReleaseKernel(kernel);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return EXIT_SUCCESS;
}
