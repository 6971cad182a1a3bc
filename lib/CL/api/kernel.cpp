// Kernels, their arguments and their launches.
#include "CL/api/enqueue.h"
#include "CL/api/info.h"
#include "CL/core/launch.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Kernel;
using core::Program;

namespace {

/// What the build found for a device, which may be null if the program has only one.
const abi::KernelInfo& infoFor(const Kernel& kernel, cl_device_id handle) {
  const Program::Devices& devices = kernel.program().devices();
  require(handle || devices.size() == 1, CL_INVALID_DEVICE,
          "the program has several devices, so one must be named");
  const core::Device& device = handle ? core::Device::from(handle) : *devices[0];
  return kernel.codeFor(device, CL_INVALID_DEVICE).kernel->info();
}

size_t largestGroup(const abi::KernelInfo& kernel) {
  const auto& required = kernel.requiredWorkGroupSize;
  if (required[0] != 0)
    return required[0] * required[1] * required[2];
  return kernel.requiredSubGroups != 0
             ? size_t{kernel.requiredSubGroups} * kernel.traits.subGroupSize
             : abi::maxWorkGroupSize;
}

cl_kernel_arg_address_qualifier addressSpaceOf(abi::ArgumentKind kind) {
  switch (kind) {
  case abi::ArgumentKind::Global:
  case abi::ArgumentKind::Image:
    return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case abi::ArgumentKind::Constant:
    return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case abi::ArgumentKind::Local:
    return CL_KERNEL_ARG_ADDRESS_LOCAL;
  default:
    return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

/// The number of dimensions in an array of sizes that takes `bytes`.
size_t dimensionsIn(size_t bytes) {
  require(bytes % sizeof(size_t) == 0 && bytes != 0 && bytes <= sizeof(abi::Size3),
          CL_INVALID_VALUE, "a local size has 1 to 3 dimensions");
  return bytes / sizeof(size_t);
}

size_t itemsIn(const void* localSize, size_t bytes) {
  require(localSize, CL_INVALID_VALUE, "the local size is null");
  size_t items = 1;
  for (const size_t size : std::span(static_cast<const size_t*>(localSize), dimensionsIn(bytes)))
    items *= size;
  return items;
}

size_t subGroupsIn(const abi::KernelInfo& kernel, size_t items) {
  return (items + kernel.traits.subGroupSize - 1) / kernel.traits.subGroupSize;
}

/// Zeros if no work-group has exactly that many whole sub-groups.
abi::Size3 localSizeFor(const abi::KernelInfo& kernel, size_t subGroups) {
  const size_t largest = largestGroup(kernel);
  if (kernel.requiredWorkGroupSize[0] != 0)
    return subGroups == subGroupsIn(kernel, largest) ? kernel.requiredWorkGroupSize : abi::Size3{};
  if (subGroups == 0 || subGroups > subGroupsIn(kernel, largest))
    return {};
  return {subGroups * kernel.traits.subGroupSize, 1, 1};
}

void launch(const Enqueue& enqueue, cl_command_type type, cl_kernel handle,
            const core::Range& range) {
  const Kernel& kernel = Kernel::from(handle);
  requireContext(kernel, enqueue.context());
  enqueue.submit(core::makeLaunch(enqueue.queue(), type, kernel, range), Dispatch::Pool);
}

} // namespace

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* status) {
  return guard(handle, status, [&] {
    Program& program = Program::from(handle);
    require(name, CL_INVALID_VALUE, "the name is null");
    return core::make<Kernel>(program, name);
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* handles,
                                cl_uint* count) {
  return guard(handle, [&] {
    Program& program = Program::from(handle);
    const std::vector<std::string> names = program.kernelNames();
    if (handles) {
      require(capacity >= names.size(), CL_INVALID_VALUE, "there are ", names.size(),
              " kernels, and room for ", capacity);
      std::vector<Ref<Kernel>> kernels;
      kernels.reserve(names.size());
      for (const std::string& name : names)
        kernels.push_back(core::make<Kernel>(program, name));
      std::ranges::transform(kernels, handles, [](const auto& kernel) { return kernel->retain(); });
    }
    if (count)
      *count = names.size();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* status) {
  return guard(kernel, status, [&] { return Kernel::from(kernel).clone(); });
}

cl_int clRetainKernel(cl_kernel kernel) {
  return guard(kernel, [&] { Kernel::from(kernel).retain(); });
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return guard(kernel, [&] { Kernel::from(kernel).release(); });
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return guard(kernel, [&] { Kernel::from(kernel).setArgument(index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* address) {
  return guard(kernel, [&] { Kernel::from(kernel).setPointer(index, address); });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* address) {
  return guard(kernel, [&] { Kernel::from(kernel).setPointer(index, address); });
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index,
                                      cl_mem_device_address_ext address) {
  return guard(kernel, [&] {
    const abi::ArgumentKind kind = Kernel::from(kernel).argument(index).kind;
    require(kind == abi::ArgumentKind::Global || kind == abi::ArgumentKind::Constant,
            CL_INVALID_ARG_INDEX, "argument ", index, " is not a pointer to global memory");
    Kernel::from(kernel).setPointer(index, reinterpret_cast<void*>(address));
  });
}

// Kernels can reach all memory at all times, so there is nothing to remember.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                           const void* value) {
  return guard(kernel, [&] {
    Kernel::from(kernel);
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
      return require((value || size == 0) && size % sizeof(void*) == 0, CL_INVALID_VALUE,
                     "the value is not an array of pointers");
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      return require(value && size == sizeof(cl_bool), CL_INVALID_VALUE,
                     "the value is not a cl_bool");
    default:
      fail(CL_INVALID_VALUE, "setting ", Hex{name}, " is not known");
    }
  });
}

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info query, size_t size, void* value,
                       size_t* sizeOut) {
  return guard(handle, [&] {
    const Kernel& kernel = Kernel::from(handle);
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_KERNEL_FUNCTION_NAME:
      return info.putText(kernel.info().name);
    case CL_KERNEL_NUM_ARGS:
      return info.put<cl_uint>(kernel.info().arguments.size());
    case CL_KERNEL_REFERENCE_COUNT:
      return info.put<cl_uint>(kernel.referenceCount());
    case CL_KERNEL_CONTEXT:
      return info.put<cl_context>(&kernel.context());
    case CL_KERNEL_PROGRAM:
      return info.put<cl_program>(&kernel.program());
    case CL_KERNEL_ATTRIBUTES:
      return info.putText(kernel.info().attributes);
    default:
      Info::unknown(query);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info query, size_t size,
                          void* value, size_t* sizeOut) {
  return guard(handle, [&] {
    const Kernel& kernel = Kernel::from(handle);
    const abi::ArgumentInfo& argument = kernel.argument(index);
    require(kernel.info().hasArgumentInfo, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program does not describe its kernels' arguments");
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return info.put<cl_kernel_arg_address_qualifier>(addressSpaceOf(argument.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return info.put<cl_kernel_arg_access_qualifier>(argument.access);
    case CL_KERNEL_ARG_TYPE_NAME:
      return info.putText(argument.typeName);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return info.put<cl_kernel_arg_type_qualifier>(argument.typeQualifier);
    case CL_KERNEL_ARG_NAME:
      return info.putText(argument.name);
    default:
      Info::unknown(query);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device,
                                cl_kernel_work_group_info query, size_t size, void* value,
                                size_t* sizeOut) {
  return guard(handle, [&] {
    const Kernel& kernel = Kernel::from(handle);
    const abi::KernelInfo& built = infoFor(kernel, device);
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return info.put<size_t>(largestGroup(built));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return info.putArray<size_t>(built.requiredWorkGroupSize);
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return info.put<cl_ulong>(built.traits.localBytes + kernel.localArgumentBytes());
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return info.put<size_t>(std::min(core::preferredGroupMultiple, largestGroup(built)));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return info.put<cl_ulong>(built.traits.privateBytes);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
      return info.put<cl_ulong>(0);
    case CL_KERNEL_GLOBAL_WORK_SIZE:
      fail(CL_INVALID_VALUE, "only built-in kernels have CL_KERNEL_GLOBAL_WORK_SIZE");
    default:
      Info::unknown(query);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device,
                               cl_kernel_sub_group_info query, size_t inputSize, const void* input,
                               size_t size, void* value, size_t* sizeOut) {
  return guard(handle, [&] {
    const abi::KernelInfo& kernel = infoFor(Kernel::from(handle), device);
    require(LANEWISE_HAS("__opencl_c_subgroups"), CL_INVALID_OPERATION,
            "LANEWISE_DISABLE has turned sub-groups off");
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      itemsIn(input, inputSize);
      return info.put<size_t>(kernel.traits.subGroupSize);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return info.put<size_t>(subGroupsIn(kernel, itemsIn(input, inputSize)));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      require(input && inputSize == sizeof(size_t), CL_INVALID_VALUE,
              "the number of sub-groups is not a size_t");
      const abi::Size3 local = localSizeFor(kernel, *static_cast<const size_t*>(input));
      return info.putArray<size_t>(std::span(local).first(value ? dimensionsIn(size) : 3));
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return info.put<size_t>(subGroupsIn(kernel, largestGroup(kernel)));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return info.put<size_t>(kernel.requiredSubGroups);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return info.put<size_t>(kernel.requiredSubGroupSize);
    default:
      Info::unknown(query);
    }
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queueHandle, cl_kernel handle,
                                            cl_uint dimensions, const size_t* offset,
                                            const size_t* global, size_t* suggestion) {
  return guard(queueHandle, [&] {
    const core::Queue& queue = core::Queue::from(queueHandle);
    const Kernel& kernel = Kernel::from(handle);
    requireContext(kernel, queue.context());
    const auto& code = kernel.codeFor(queue.device(), CL_INVALID_PROGRAM_EXECUTABLE);
    const core::Range range{dimensions, offset, global, nullptr};
    const abi::Launch shape = core::shapeLaunch(code.kernel->info(), range, queue.device());
    require(!range.isEmpty(), CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
    require(suggestion, CL_INVALID_VALUE, "the pointer for the suggestion is null");
    std::copy_n(shape.localSize.begin(), dimensions, suggestion);
  });
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    launch({queue, waitCount, waitList, event}, CL_COMMAND_NDRANGE_KERNEL, kernel,
           {dimensions, offset, global, local});
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount,
                     const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const size_t one = 1;
    launch({queue, waitCount, waitList, event}, CL_COMMAND_TASK, kernel, {1, nullptr, &one, &one});
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK* function)(void*),
                             void* arguments, size_t size, cl_uint bufferCount,
                             const cl_mem* buffers, const void** places, cl_uint waitCount,
                             const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(function, CL_INVALID_VALUE, "the function is null");
    require((size == 0) == !arguments, CL_INVALID_VALUE,
            "the arguments and their size must be given together");
    arrayOf(bufferCount, buffers, "list of buffers");
    arrayOf(bufferCount, places, "list of places");
    const auto* const given = static_cast<const std::byte*>(arguments);
    std::vector<std::byte> block(given, given + size);
    std::vector<Ref<core::Memory>> held;
    for (cl_uint i = 0; i < bufferCount; ++i) {
      const size_t offset = uintptr_t(places[i]) - uintptr_t(given);
      require(size >= sizeof(void*) && offset <= size - sizeof(void*), CL_INVALID_VALUE, "place ",
              i, " is outside the arguments");
      const void* const address =
          buffers[i] ? held.emplace_back(enqueue.buffer(buffers[i]))->data() : nullptr;
      std::memcpy(&block[offset], &address, sizeof address);
    }
    enqueue.submit<core::HostCall>(CL_COMMAND_NATIVE_KERNEL, Dispatch::WorkersOnly, function, block,
                                   std::move(held));
  });
}
