#include "CL/api/memory_checks.h"

#include "CL/api/enqueue.h"

#include <bit>

namespace lanewise::api {
namespace {

/// Walks through the rows of a box, whose addresses only go up.
struct RowCursor {
  const exec::Strided& box;
  const exec::Extent& extent;
  size_t row = 0;

  bool atEnd() const { return row == extent.rows * extent.slices; }
  uintptr_t address() const { return addressOf(row); }
  uintptr_t addressOf(size_t index) const {
    return reinterpret_cast<uintptr_t>(box.data) + index % extent.rows * box.rowPitch +
           index / extent.rows * box.slicePitch;
  }
  uintptr_t limit() const { return addressOf(extent.rows * extent.slices - 1) + extent.rowBytes; }
};

} // namespace

void checkMemoryFlags(cl_mem_flags flags) {
  const cl_mem_flags unknown = flags & ~(kernelAccessFlags | hostAccessFlags | hostPointerFlags |
                                         CL_MEM_KERNEL_READ_AND_WRITE);
  require(unknown == 0, CL_INVALID_VALUE, "memory flags ", Hex{unknown}, " are not known");
  require(std::popcount(flags & kernelAccessFlags) <= 1, CL_INVALID_VALUE,
          "the flags give more than one kind of kernel access");
  require(std::popcount(flags & hostAccessFlags) <= 1, CL_INVALID_VALUE,
          "the flags give more than one kind of host access");
  require(!(flags & CL_MEM_USE_HOST_PTR) || (flags & hostPointerFlags) == CL_MEM_USE_HOST_PTR,
          CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR excludes the other host pointer flags");
}

void checkHostPointer(cl_mem_flags flags, const void* pointer) {
  const bool needed = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  require(needed == (pointer != nullptr), CL_INVALID_HOST_PTR,
          needed ? "the flags need a host pointer"
                 : "a host pointer needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
}

cl_mem_flags inheritFlags(cl_mem_flags flags, const core::Memory& parent) {
  checkMemoryFlags(flags);
  require(!(flags & hostPointerFlags), CL_INVALID_VALUE,
          "host pointer flags come from the parent, and may not be given");
  const cl_mem_flags inherited = parent.flags();
  const cl_mem_flags kernel = flags & kernelAccessFlags;
  const cl_mem_flags host = flags & hostAccessFlags;
  require(kernel == 0 || !(inherited & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) & ~kernel),
          CL_INVALID_VALUE, "the flags give kernels access that the parent denies");
  require(host == 0 || host == CL_MEM_HOST_NO_ACCESS || !(inherited & hostAccessFlags & ~host),
          CL_INVALID_VALUE, "the flags give the host access that the parent denies");
  return flags | (inherited & (hostPointerFlags | (kernel ? 0 : kernelAccessFlags) |
                               (host ? 0 : hostAccessFlags)));
}

void requireHostReads(const core::Memory& memory) {
  require(!(memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)),
          CL_INVALID_OPERATION, "the memory object's flags forbid the host to read it");
}

void requireHostWrites(const core::Memory& memory) {
  require(!(memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to write it");
}

void checkMapFlags(cl_map_flags flags, const core::Memory* memory) {
  require(!(flags & ~(CL_MAP_READ | CL_MAP_WRITE)) || flags == CL_MAP_WRITE_INVALIDATE_REGION,
          CL_INVALID_VALUE, "map flags ", Hex{flags}, " are unknown or exclude each other");
  if (memory && (flags & CL_MAP_READ))
    requireHostReads(*memory);
  if (memory && (flags & ~CL_MAP_READ))
    requireHostWrites(*memory);
}

void checkMigrationFlags(cl_mem_migration_flags flags) {
  require(!(flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)),
          CL_INVALID_VALUE, "migration flags ", Hex{flags}, " are not known");
}

void checkRange(const core::Memory& memory, size_t offset, size_t size) {
  require(offset <= memory.size() && size <= memory.size() - offset, CL_INVALID_VALUE, size,
          " bytes at offset ", offset, " do not fit in a buffer of ", memory.size());
}

void requireNoOverlap(const exec::Strided& a, const exec::Strided& b, const exec::Extent& extent) {
  RowCursor first{a, extent};
  RowCursor second{b, extent};
  if (extent.bytes() == 0 || first.limit() <= second.address() || second.limit() <= first.address())
    return;
  while (!first.atEnd() && !second.atEnd()) {
    const uintptr_t x = first.address();
    const uintptr_t y = second.address();
    require(std::max(x, y) - std::min(x, y) >= extent.rowBytes, CL_MEM_COPY_OVERLAP,
            "the source and the target overlap");
    ++(x < y ? first : second).row;
  }
}

std::vector<std::byte> takePattern(const void* pattern, size_t patternSize, uintptr_t start,
                                   size_t size, bool anySize) {
  require(pattern && patternSize != 0, CL_INVALID_VALUE, "the pattern is null or empty");
  const bool isTypeSize = std::has_single_bit(patternSize) && patternSize <= sizeof(cl_long16);
  require(anySize || isTypeSize, CL_INVALID_VALUE, "a pattern of ", patternSize,
          " bytes is not a power of two up to 128");
  require(anySize || start % patternSize == 0, CL_INVALID_VALUE,
          "the start is not a multiple of the pattern's ", patternSize, " bytes");
  require(size % patternSize == 0, CL_INVALID_VALUE, "the size ", size,
          " is not a multiple of the pattern's ", patternSize, " bytes");
  const auto* bytes = static_cast<const std::byte*>(pattern);
  return {bytes, bytes + patternSize};
}

void checkSharedRange(const core::Context& context, const void* start, size_t size, cl_int code) {
  require(start || size == 0, code, "a pointer is null");
  if (const auto block = context.sharedMemory.find(start)) {
    const size_t offset = static_cast<const std::byte*>(start) - block->base;
    require(size <= block->size - offset, code, size, " bytes at offset ", offset,
            " do not fit in an allocation of ", block->size);
  }
}

void* allocateShared(core::Context& context, size_t size, cl_uint alignment,
                     core::SharedMemory::Traits traits) {
  require(size != 0 && size <= core::maxAllocationBytes(), CL_INVALID_BUFFER_SIZE,
          "an allocation has 1 to ", core::maxAllocationBytes(), " bytes, not ", size);
  require(std::popcount(alignment) <= 1, CL_INVALID_VALUE, "the alignment ", alignment,
          " is not a power of two");
  return context.sharedMemory.add(context.allocate(size, alignment), std::move(traits));
}

void freeShared(core::Context& context, void* pointer) {
  if (!pointer)
    return;
  exec::Allocation memory = context.sharedMemory.take(pointer);
  require(memory.size() != 0, CL_INVALID_VALUE,
          "the pointer is not the start of an allocation of this context");
  core::Queue::freeWhenDrained(context, std::move(memory));
}

void copyShared(const Enqueue& enqueue, cl_command_type type, bool blocking, void* target,
                const void* source, size_t size) {
  checkSharedRange(enqueue.context(), target, size);
  checkSharedRange(enqueue.context(), source, size);
  requireNoOverlap(target, source, {size});
  enqueue.copy(type, blocking, {target}, {source}, {size});
}

size_t multiplyAdd(size_t a, size_t b, size_t c, cl_int code) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result),
          code, "a size or an offset does not fit in a size_t");
  return result;
}

} // namespace lanewise::api
