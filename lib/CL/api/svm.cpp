// Shared virtual memory. The device can use any address, so allocations are plain host memory.
#include "CL/api/enqueue.h"
#include "CL/api/memory_checks.h"

#include <bit>

using namespace lanewise;
using namespace lanewise::api;
using core::Context;

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return guard(handle, nullptr, [&] {
    Context& context = Context::from(handle);
    constexpr cl_svm_mem_flags grain = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    require(!(flags & ~(kernelAccessFlags | grain)) &&
                std::popcount(flags & kernelAccessFlags) <= 1 &&
                (flags & grain) != CL_MEM_SVM_ATOMICS,
            CL_INVALID_VALUE, "SVM flags ", Hex{flags}, " are unknown or do not go together");
    return allocateShared(context, size, alignment, {});
  });
}

void clSVMFree(cl_context handle, void* pointer) {
  guard(handle, [&] { freeShared(Context::from(handle), pointer); });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** pointers,
                        void(CL_CALLBACK* callback)(cl_command_queue, cl_uint, void**, void*),
                        void* data, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const auto given = arrayOf(count, pointers, "list of pointers");
    if (!callback)
      return enqueue.submit<core::FreeShared>(CL_COMMAND_SVM_FREE, Dispatch::Quick,
                                              enqueue.context().sharedMemory, given);
    enqueue.submit<core::HostCall>(
        CL_COMMAND_SVM_FREE, Dispatch::WorkersOnly,
        [=](void* list) { callback(queue, count, static_cast<void**>(list), data); },
        std::as_bytes(given));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* target,
                          const void* source, size_t size, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    copyShared(Enqueue(queue, waitCount, waitList, event), CL_COMMAND_SVM_MEMCPY, blocking, target,
               source, size);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* target, const void* pattern,
                           size_t patternSize, size_t size, cl_uint waitCount,
                           const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    checkSharedRange(enqueue.context(), target, size);
    enqueue.fill(CL_COMMAND_SVM_MEMFILL, {target}, {size},
                 takePattern(pattern, patternSize, reinterpret_cast<uintptr_t>(target), size));
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer,
                       size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(size != 0, CL_INVALID_VALUE, "the size is 0");
    checkSharedRange(enqueue.context(), pointer, size);
    checkMapFlags(flags, nullptr);
    enqueue.mark(CL_COMMAND_SVM_MAP, blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount,
                         const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(pointer, CL_INVALID_VALUE, "the pointer is null");
    enqueue.mark(CL_COMMAND_SVM_UNMAP);
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers,
                              const size_t* sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                              const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(pointers && count != 0, CL_INVALID_VALUE, "there is nothing to migrate");
    // A size of 0 stands for the whole allocation.
    for (cl_uint i = 0; i < count; ++i)
      checkSharedRange(enqueue.context(), pointers[i], std::max<size_t>(sizes ? sizes[i] : 0, 1));
    checkMigrationFlags(flags);
    enqueue.mark(CL_COMMAND_SVM_MIGRATE_MEM);
  });
}
