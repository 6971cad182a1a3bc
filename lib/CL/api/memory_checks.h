// The rules that buffers, images and shared memory have in common.
#pragma once

#include "CL/core/memory.h"

namespace lanewise::api {

class Enqueue;

inline constexpr cl_mem_flags kernelAccessFlags =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags hostAccessFlags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags hostPointerFlags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Fails if flags are unknown or exclude each other.
void checkMemoryFlags(cl_mem_flags flags);
/// Fails unless there is a host pointer exactly when the flags need one.
void checkHostPointer(cl_mem_flags flags, const void* pointer);
/// The flags of an object that uses its parent's memory. They may not allow more than the parent's.
cl_mem_flags inheritFlags(cl_mem_flags flags, const core::Memory& parent);

void requireHostReads(const core::Memory& memory);
void requireHostWrites(const core::Memory& memory);
/// Checks the flags of a map, and that `memory`, if given, allows them.
void checkMapFlags(cl_map_flags flags, const core::Memory* memory);
void checkMigrationFlags(cl_mem_migration_flags flags);

/// Fails unless [offset, offset + size) lies in the object.
void checkRange(const core::Memory& memory, size_t offset, size_t size);
/// Fails if two boxes share a byte. They must have passed their own checks.
void requireNoOverlap(const exec::Strided& a, const exec::Strided& b, const exec::Extent& extent);

/// Checks and copies the pattern of a fill of `size` bytes. Unless `anySize`, the pattern must be
/// as large as an OpenCL type, and `start` a multiple of that.
std::vector<std::byte> takePattern(const void* pattern, size_t patternSize, uintptr_t start,
                                   size_t size, bool anySize = false);

/// Fails if a range is at null, or runs over the end of the SVM or USM allocation that it starts
/// in.
void checkSharedRange(const core::Context& context, const void* start, size_t size,
                      cl_int code = CL_INVALID_VALUE);
/// Checks the size and the alignment, and allocates SVM or USM.
void* allocateShared(core::Context& context, size_t size, cl_uint alignment,
                     core::SharedMemory::Traits traits);
/// Frees SVM or USM once the commands enqueued so far have ended. Does nothing for null.
void freeShared(core::Context& context, void* pointer);
/// Checks and enqueues a copy between any two addresses.
void copyShared(const Enqueue& enqueue, cl_command_type type, bool blocking, void* target,
                const void* source, size_t size);

/// a * b + c. Fails with `code` if that overflows.
size_t multiplyAdd(size_t a, size_t b, size_t c, cl_int code = CL_INVALID_VALUE);

} // namespace lanewise::api
