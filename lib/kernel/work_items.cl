// The work-item functions and address space queries that are not primitives.
#include "abi/primitives.h"
#include "kernel/library.h"

EXPORT size_t get_global_linear_id(void) {
  size_t id = 0;
#pragma unroll
  for (int dimension = 2; dimension >= 0; --dimension)
    id = id * __lw_global_size(dimension) +
         (__lw_global_id(dimension) - __lw_global_offset(dimension));
  return id;
}

HELPER uint groupSize(void) {
  return __lw_local_size(0) * __lw_local_size(1) * __lw_local_size(2);
}

HELPER uint subGroupsFor(uint items) {
  return (items + __lw_max_sub_group_size() - 1) / __lw_max_sub_group_size();
}

EXPORT uint get_sub_group_size(void) {
  const uint size = __lw_max_sub_group_size();
  return __builtin_elementwise_min(size, groupSize() - __lw_sub_group_id() * size);
}

EXPORT uint get_num_sub_groups(void) {
  return subGroupsFor(groupSize());
}

EXPORT uint get_enqueued_num_sub_groups(void) {
  return subGroupsFor(__lw_enqueued_local_size(0) * __lw_enqueued_local_size(1) *
                      __lw_enqueued_local_size(2));
}

// A null pointer is all zeros in every address space.

EXPORT global void* toGlobal(void* pointer) {
  return __lw_is_local(pointer) || __lw_is_private(pointer) ? 0 : (global void*)pointer;
}

EXPORT local void* toLocal(void* pointer) {
  return __lw_is_local(pointer) ? (local void*)pointer : 0;
}

EXPORT private void* toPrivate(void* pointer) {
  return __lw_is_private(pointer) ? (private void*)pointer : 0;
}

EXPORT cl_mem_fence_flags get_fence(const void* pointer) {
  return __lw_is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

/// Copies this work-item's share of `count` elements, each of `words` words.
#define DEFINE_COPY(NAME, WORD)                                                                    \
  EXPORT void NAME(WORD* to, size_t toStride, const WORD* from, size_t fromStride, size_t count,   \
                   size_t words) {                                                                 \
    const bool isDense = toStride == 1 && fromStride == 1;                                         \
    const size_t runs = isDense ? count * words : count;                                           \
    const size_t run = isDense ? 1 : words;                                                        \
    for (size_t index = __lw_local_linear_id(); index < runs; index += groupSize())                \
      for (size_t word = 0; word < run; ++word)                                                    \
        to[index * toStride * run + word] = from[index * fromStride * run + word];                 \
  }
DEFINE_COPY(copyInGroup8, uchar)
DEFINE_COPY(copyInGroup16, ushort)
DEFINE_COPY(copyInGroup32, uint)
DEFINE_COPY(copyInGroup64, ulong)
