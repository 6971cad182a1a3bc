#include "support/opencl.h"

#include <stdexcept>

namespace lanewise::test {
namespace {

/// Calls an OpenCL constructor, whose last parameter receives the status.
auto create(auto constructor, auto... arguments) {
  cl_int status = CL_SUCCESS;
  auto* handle = constructor(arguments..., &status);
  check(status);
  return handle;
}

const size_t* dataOrNull(const std::vector<size_t>& sizes) {
  return sizes.empty() ? nullptr : sizes.data();
}

} // namespace

void check(cl_int status, std::source_location where) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("OpenCL error " + std::to_string(status) + " at " + where.file_name() +
                             ":" + std::to_string(where.line()));
}

cl_platform_id platform() {
  cl_platform_id result = nullptr;
  check(clGetPlatformIDs(1, &result, nullptr));
  return result;
}

cl_device_id device() {
  cl_device_id result = nullptr;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &result, nullptr));
  return result;
}

cl_context context() {
  static const cl_device_id only = device();
  static const Context shared(create(clCreateContext, nullptr, 1, &only, nullptr, nullptr));
  return shared.get();
}

cl_command_queue queue() {
  static const Queue shared(
      create(clCreateCommandQueueWithProperties, context(), device(), nullptr));
  return shared.get();
}

Program programFromSource(const std::string& source) {
  const char* text = source.data();
  const size_t length = source.size();
  return Program(create(clCreateProgramWithSource, context(), 1, &text, &length));
}

Program programFromIl(std::span<const std::byte> module) {
  return Program(create(clCreateProgramWithIL, context(), module.data(), module.size()));
}

cl_int tryBuild(const Program& program, const std::string& options) {
  return clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
}

std::string buildLog(const Program& program) {
  size_t size = 0;
  check(clGetProgramBuildInfo(program.get(), device(), CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
  std::string log(size, '\0');
  check(clGetProgramBuildInfo(program.get(), device(), CL_PROGRAM_BUILD_LOG, size, log.data(),
                              nullptr));
  log.pop_back();
  return log;
}

Program build(Program program, const std::string& options) {
  if (const cl_int status = tryBuild(program, options); status != CL_SUCCESS)
    throw std::runtime_error("build failed with " + std::to_string(status) + ":\n" +
                             buildLog(program));
  return program;
}

Program build(const std::string& source, const std::string& options) {
  return build(programFromSource(source), options);
}

Kernel kernelOf(const Program& program, const std::string& name) {
  return Kernel(create(clCreateKernel, program.get(), name.c_str()));
}

Memory wrap(const void* data, size_t bytes) {
  return Memory(
      create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, bytes, const_cast<void*>(data)));
}

void enqueue(const Kernel& kernel, const Range& range, cl_event* event) {
  check(clEnqueueNDRangeKernel(queue(), kernel.get(), range.global.size(), dataOrNull(range.offset),
                               range.global.data(), dataOrNull(range.local), 0, nullptr, event));
}

void launchAndWait(const Kernel& kernel, const Range& range) {
  cl_event handle = nullptr;
  enqueue(kernel, range, &handle);
  const Event event(handle);
  check(clWaitForEvents(1, &handle));
}

} // namespace lanewise::test
