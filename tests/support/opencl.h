// A thin layer over the OpenCL API for tests and benchmarks of what kernels do.
// A call that fails throws.
#pragma once

#include <CL/cl_ext.h>

#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace lanewise::test {

void check(cl_int status, std::source_location where = std::source_location::current());

cl_platform_id platform();
cl_device_id device();
/// One context and one in-order queue, shared by the tests of a program.
cl_context context();
cl_command_queue queue();

template <auto release>
struct Releaser {
  void operator()(auto* handle) const { release(handle); }
};
template <typename Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;
using Context = Owned<cl_context, clReleaseContext>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Memory = Owned<cl_mem, clReleaseMemObject>;
using Program = Owned<cl_program, clReleaseProgram>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Event = Owned<cl_event, clReleaseEvent>;

Program programFromSource(const std::string& source);
Program programFromIl(std::span<const std::byte> module);
cl_int tryBuild(const Program& program, const std::string& options = "");
std::string buildLog(const Program& program);
/// Builds `program`, or throws its log.
Program build(Program program, const std::string& options = "");
Program build(const std::string& source, const std::string& options = "");
Kernel kernelOf(const Program& program, const std::string& name);

/// A kernel argument that points to this many bytes of local memory.
struct Local {
  size_t bytes;
};

/// An empty `local` leaves the choice to the driver, and an empty `offset` is zero.
struct Range {
  std::vector<size_t> global;
  std::vector<size_t> local;
  std::vector<size_t> offset;
};

/// A buffer that is the given host memory.
Memory wrap(const void* data, size_t bytes);
void enqueue(const Kernel& kernel, const Range& range, cl_event* event = nullptr);
void launchAndWait(const Kernel& kernel, const Range& range);

namespace detail {

template <typename T>
Memory setArgument(cl_kernel kernel, cl_uint index, const T& value) {
  check(clSetKernelArg(kernel, index, sizeof value, &value));
  return nullptr;
}

template <typename T>
Memory setArgument(cl_kernel kernel, cl_uint index, const std::vector<T>& values) {
  Memory buffer = wrap(values.data(), values.size() * sizeof(T));
  setArgument(kernel, index, buffer.get());
  return buffer;
}

inline Memory setArgument(cl_kernel kernel, cl_uint index, const Local& local) {
  check(clSetKernelArg(kernel, index, local.bytes, nullptr));
  return nullptr;
}

} // namespace detail

/// Runs a kernel to its end. A std::vector becomes a buffer that the kernel reads and writes in
/// place; any other argument but Local is passed by value.
template <typename... Arguments>
void run(const Program& program, const std::string& name, const Range& range,
         Arguments&&... arguments) {
  const Kernel kernel = kernelOf(program, name);
  std::vector<Memory> buffers;
  (buffers.push_back(detail::setArgument(kernel.get(), buffers.size(), arguments)), ...);
  launchAndWait(kernel, range);
}

} // namespace lanewise::test
