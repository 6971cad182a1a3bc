// cl_intel_unified_shared_memory. All three kinds of allocation are plain host memory.
#include "CL/api/enqueue.h"
#include "CL/api/info.h"
#include "CL/api/memory_checks.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Context;

namespace {

void* allocate(cl_context handle, cl_unified_shared_memory_type_intel type, cl_device_id device,
               const cl_mem_properties_intel* properties, size_t size, cl_uint alignment) {
  Context& context = Context::from(handle);
  core::SharedMemory::Traits traits{type};
  if (device || type == CL_MEM_TYPE_DEVICE_INTEL)
    traits.device = context.device(device);
  readProperties(properties, CL_INVALID_PROPERTY, [&](auto name, auto flags) {
    constexpr cl_mem_alloc_flags_intel placements =
        CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    const cl_mem_alloc_flags_intel allowed =
        CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (type == CL_MEM_TYPE_SHARED_INTEL ? placements : 0);
    traits.flags = flags;
    return name == CL_MEM_ALLOC_FLAGS_INTEL && !(flags & ~allowed) &&
           (flags & placements) != placements;
  });
  return allocateShared(context, size, alignment, std::move(traits));
}

} // namespace

void* clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties,
                          size_t size, cl_uint alignment, cl_int* status) {
  return guard(context, status, [&] {
    return allocate(context, CL_MEM_TYPE_HOST_INTEL, nullptr, properties, size, alignment);
  });
}

void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel* properties, size_t size,
                            cl_uint alignment, cl_int* status) {
  return guard(context, status, [&] {
    return allocate(context, CL_MEM_TYPE_DEVICE_INTEL, device, properties, size, alignment);
  });
}

void* clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel* properties, size_t size,
                            cl_uint alignment, cl_int* status) {
  return guard(context, status, [&] {
    return allocate(context, CL_MEM_TYPE_SHARED_INTEL, device, properties, size, alignment);
  });
}

cl_int clMemFreeINTEL(cl_context context, void* pointer) {
  return guard(context, [&] { freeShared(Context::from(context), pointer); });
}

cl_int clMemBlockingFreeINTEL(cl_context handle, void* pointer) {
  return guard(handle, [&] {
    Context& context = Context::from(handle);
    if (context.sharedMemory.find(pointer))
      core::Queue::drainAll(context);
    freeShared(context, pointer);
  });
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void* pointer, cl_mem_info_intel query,
                              size_t size, void* value, size_t* sizeOut) {
  return guard(context, [&] {
    auto block = Context::from(context).sharedMemory.find(pointer);
    if (!block || block->traits.type == 0)
      block = {nullptr, 0, {CL_MEM_TYPE_UNKNOWN_INTEL}};
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_MEM_ALLOC_TYPE_INTEL:
      return info.put<cl_unified_shared_memory_type_intel>(block->traits.type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
      return info.put<void*>(block->base);
    case CL_MEM_ALLOC_SIZE_INTEL:
      return info.put<size_t>(block->size);
    case CL_MEM_ALLOC_DEVICE_INTEL:
      return info.put<cl_device_id>(block->traits.device.get());
    case CL_MEM_ALLOC_FLAGS_INTEL:
      return info.put<cl_mem_alloc_flags_intel>(block->traits.flags);
    default:
      Info::unknown(query);
    }
  });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* target, const void* pattern,
                             size_t patternSize, size_t size, cl_uint waitCount,
                             const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    checkSharedRange(enqueue.context(), target, size);
    // Beyond the specification, any pattern goes: Julia fills arrays of structs this way.
    enqueue.fill(CL_COMMAND_MEMFILL_INTEL, {target}, {size},
                 takePattern(pattern, patternSize, 0, size, true));
  });
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void* target, cl_int value, size_t size,
                            cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  return clEnqueueMemFillINTEL(queue, target, &byte, 1, size, waitCount, waitList, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* target,
                            const void* source, size_t size, cl_uint waitCount,
                            const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    copyShared(Enqueue(queue, waitCount, waitList, event), CL_COMMAND_MEMCPY_INTEL, blocking,
               target, source, size);
  });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* pointer, size_t size,
                                cl_mem_migration_flags flags, cl_uint waitCount,
                                const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    checkSharedRange(enqueue.context(), pointer, size);
    checkMigrationFlags(flags);
    enqueue.mark(CL_COMMAND_MIGRATEMEM_INTEL);
  });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void* pointer, size_t size,
                               cl_mem_advice_intel advice, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    checkSharedRange(enqueue.context(), pointer, size);
    require(advice == 0, CL_INVALID_VALUE, "the extension defines no advice but 0");
    enqueue.mark(CL_COMMAND_MEMADVISE_INTEL);
  });
}
