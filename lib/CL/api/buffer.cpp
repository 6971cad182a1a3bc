// Buffers, and what all memory objects can do.
#include "CL/api/enqueue.h"
#include "CL/api/info.h"
#include "CL/api/memory_checks.h"
#include "abi/launch.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Memory;

namespace {

Ref<Memory> createBuffer(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                         size_t size, void* hostPointer) {
  core::Context& context = core::Context::from(handle);
  Memory::Request request{flags != 0 ? flags : CL_MEM_READ_WRITE, hostPointer};
  request.properties = readProperties(properties, CL_INVALID_PROPERTY, [&](auto name, auto value) {
    request.hasDeviceAddress = value != CL_FALSE;
    return name == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT && hasFeature("cl_ext_buffer_device_address");
  });
  checkMemoryFlags(flags);
  require(size != 0 && size <= core::maxAllocationBytes(), CL_INVALID_BUFFER_SIZE,
          "a buffer has 1 to ", core::maxAllocationBytes(), " bytes, not ", size);
  checkHostPointer(flags, hostPointer);
  if (flags & CL_MEM_USE_HOST_PTR)
    checkSharedRange(context, hostPointer, size, CL_INVALID_BUFFER_SIZE);
  return core::make<Memory>(context, std::move(request), size);
}

exec::Extent checkRegion(const size_t* region) {
  require(region && region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE,
          "the region is null or has a size of 0");
  return {region[0], region[1], region[2]};
}

/// One side of a rectangular transfer. `owner` is null for host memory.
Place checkBox(Memory* owner, const void* base, const size_t* origin, size_t rowPitch,
               size_t slicePitch, const exec::Extent& extent) {
  require(base, CL_INVALID_VALUE, "the host pointer is null");
  require(origin, CL_INVALID_VALUE, "an origin is null");
  rowPitch = rowPitch != 0 ? rowPitch : extent.rowBytes;
  require(rowPitch >= extent.rowBytes, CL_INVALID_VALUE, "the row pitch ", rowPitch,
          " is less than the region's width of ", extent.rowBytes);
  const size_t sliceBytes = multiplyAdd(rowPitch, extent.rows, 0);
  slicePitch = slicePitch != 0 ? slicePitch : sliceBytes;
  require(slicePitch >= sliceBytes && slicePitch % rowPitch == 0, CL_INVALID_VALUE,
          "the slice pitch ", slicePitch, " is too small, or not a multiple of the row pitch");
  auto offsetOf = [&](size_t x, size_t y, size_t z) {
    return multiplyAdd(z, slicePitch, multiplyAdd(y, rowPitch, x));
  };
  const size_t first = offsetOf(origin[0], origin[1], origin[2]);
  const size_t span = offsetOf(extent.rowBytes, extent.rows - 1, extent.slices - 1);
  if (owner)
    checkRange(*owner, first, span);
  return {{static_cast<const std::byte*>(base) + first, rowPitch, slicePitch}, owner};
}

Place checkSpan(Memory& buffer, size_t offset, size_t size) {
  checkRange(buffer, offset, size);
  return {buffer.data() + offset, &buffer};
}

} // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer,
                      cl_int* status) {
  return guard(context, status,
               [&] { return createBuffer(context, nullptr, flags, size, hostPointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* hostPointer,
                                    cl_int* status) {
  return guard(context, status,
               [&] { return createBuffer(context, properties, flags, size, hostPointer); });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* description, cl_int* status) {
  return guard(handle, status, [&] {
    Memory& parent = Memory::from(handle);
    require(!parent.image() && !parent.parent(), CL_INVALID_MEM_OBJECT,
            "a sub-buffer's parent must be a whole buffer");
    flags = inheritFlags(flags, parent);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && description, CL_INVALID_VALUE,
            "a sub-buffer needs a region");
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(description);
    require(size != 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
    checkRange(parent, origin, size);
    require(origin % abi::maxAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin ", origin,
            " is not a multiple of ", abi::maxAlignment);
    return core::make<Memory>(parent, flags, origin, size);
  });
}

cl_int clRetainMemObject(cl_mem memory) {
  return guard(memory, [&] { Memory::from(memory).retain(); });
}

cl_int clReleaseMemObject(cl_mem memory) {
  return guard(memory, [&] { Memory::from(memory).release(); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK* callback)(cl_mem, void*),
                                        void* data) {
  return guard(memory, [&] { Memory::from(memory).destructorCallbacks.add(callback, data); });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info query, size_t size, void* value,
                          size_t* sizeOut) {
  return guard(handle, [&] {
    Memory& memory = Memory::from(handle);
    const bool usesHost = memory.flags() & CL_MEM_USE_HOST_PTR;
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_MEM_TYPE:
      return info.put<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS:
      return info.put<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE:
      return info.put<size_t>(memory.size());
    case CL_MEM_HOST_PTR:
      return info.put<void*>(usesHost ? memory.data() : nullptr);
    case CL_MEM_MAP_COUNT:
      return info.put<cl_uint>(memory.mappingCount());
    case CL_MEM_REFERENCE_COUNT:
      return info.put<cl_uint>(memory.referenceCount());
    case CL_MEM_CONTEXT:
      return info.put<cl_context>(&memory.context());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return info.put<cl_mem>(memory.parent());
    case CL_MEM_OFFSET:
      return info.put<size_t>(memory.offset());
    case CL_MEM_USES_SVM_POINTER:
      return info.put<cl_bool>(usesHost && memory.context().sharedMemory.find(memory.data()));
    case CL_MEM_PROPERTIES:
      return info.putArray<cl_mem_properties>(memory.properties());
    case CL_MEM_DEVICE_ADDRESS_EXT:
      require(memory.hasDeviceAddress(), CL_INVALID_OPERATION,
              "the buffer was not made with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
      return info.putArray<cl_mem_device_address_ext>(std::vector<cl_mem_device_address_ext>(
          memory.context().devices.size(), reinterpret_cast<uintptr_t>(memory.data())));
    default:
      Info::unknown(query);
    }
  });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset,
                           size_t size, void* target, cl_uint waitCount, const cl_event* waitList,
                           cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const auto source = checkSpan(enqueue.buffer(handle), offset, size);
    require(target, CL_INVALID_VALUE, "the host pointer is null");
    requireHostReads(*source.owner);
    enqueue.copy(CL_COMMAND_READ_BUFFER, blocking, {target}, source, {size});
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset,
                            size_t size, const void* source, cl_uint waitCount,
                            const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const auto target = checkSpan(enqueue.buffer(handle), offset, size);
    require(source, CL_INVALID_VALUE, "the host pointer is null");
    requireHostWrites(*target.owner);
    enqueue.copy(CL_COMMAND_WRITE_BUFFER, blocking, target, {source}, {size});
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t sourceOffset,
                           size_t targetOffset, size_t size, cl_uint waitCount,
                           const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const auto source = checkSpan(enqueue.buffer(from), sourceOffset, size);
    const auto target = checkSpan(enqueue.buffer(to), targetOffset, size);
    requireNoOverlap(target.box, source.box, {size});
    enqueue.copy(CL_COMMAND_COPY_BUFFER, false, target, source, {size});
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                               const size_t* bufferOrigin, const size_t* hostOrigin,
                               const size_t* region, size_t bufferRowPitch, size_t bufferSlicePitch,
                               size_t hostRowPitch, size_t hostSlicePitch, void* host,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory& buffer = enqueue.buffer(handle);
    const exec::Extent extent = checkRegion(region);
    const auto source =
        checkBox(&buffer, buffer.data(), bufferOrigin, bufferRowPitch, bufferSlicePitch, extent);
    const auto target = checkBox(nullptr, host, hostOrigin, hostRowPitch, hostSlicePitch, extent);
    requireHostReads(buffer);
    enqueue.copy(CL_COMMAND_READ_BUFFER_RECT, blocking, target, source, extent);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                                const size_t* bufferOrigin, const size_t* hostOrigin,
                                const size_t* region, size_t bufferRowPitch,
                                size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch,
                                const void* host, cl_uint waitCount, const cl_event* waitList,
                                cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory& buffer = enqueue.buffer(handle);
    const exec::Extent extent = checkRegion(region);
    const auto target =
        checkBox(&buffer, buffer.data(), bufferOrigin, bufferRowPitch, bufferSlicePitch, extent);
    const auto source = checkBox(nullptr, host, hostOrigin, hostRowPitch, hostSlicePitch, extent);
    requireHostWrites(buffer);
    enqueue.copy(CL_COMMAND_WRITE_BUFFER_RECT, blocking, target, source, extent);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t* sourceOrigin, const size_t* targetOrigin,
                               const size_t* region, size_t sourceRowPitch, size_t sourceSlicePitch,
                               size_t targetRowPitch, size_t targetSlicePitch, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory& input = enqueue.buffer(from);
    Memory& output = enqueue.buffer(to);
    const exec::Extent extent = checkRegion(region);
    const auto source =
        checkBox(&input, input.data(), sourceOrigin, sourceRowPitch, sourceSlicePitch, extent);
    const auto target =
        checkBox(&output, output.data(), targetOrigin, targetRowPitch, targetSlicePitch, extent);
    require(from != to || source.box.rowPitch == target.box.rowPitch ||
                source.box.slicePitch == target.box.slicePitch,
            CL_INVALID_VALUE, "within one buffer, the source and the target must share a pitch");
    requireNoOverlap(target.box, source.box, extent);
    enqueue.copy(CL_COMMAND_COPY_BUFFER_RECT, false, target, source, extent);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void* pattern,
                           size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                           const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const auto target = checkSpan(enqueue.buffer(handle), offset, size);
    enqueue.fill(CL_COMMAND_FILL_BUFFER, target, {size},
                 takePattern(pattern, patternSize, offset, size));
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waitCount,
                         const cl_event* waitList, cl_event* event, cl_int* status) {
  return guard(queue, status, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const auto [box, buffer] = checkSpan(enqueue.buffer(handle), offset, size);
    require(size != 0, CL_INVALID_VALUE, "the size is 0");
    checkMapFlags(flags, buffer);
    return enqueue.map(CL_COMMAND_MAP_BUFFER, blocking, *buffer, box.data);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory& memory = enqueue.memory(handle);
    require(memory.removeMapping(pointer), CL_INVALID_VALUE,
            "the pointer is not a mapping of this memory object");
    enqueue.mark(CL_COMMAND_UNMAP_MEM_OBJECT, false, &memory);
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(objects && count != 0, CL_INVALID_VALUE, "there is nothing to migrate");
    for (cl_mem object : std::span(objects, count))
      enqueue.memory(object);
    checkMigrationFlags(flags);
    enqueue.mark(CL_COMMAND_MIGRATE_MEM_OBJECTS);
  });
}
