// The operations that only the kernel compiler can provide, declared for the built-in library's
// OpenCL C. Everything else in that library is plain code for one work-item.
#pragma once

#ifdef __cplusplus
namespace lanewise::abi {
#endif

/// How a sub-group reduction or scan combines lanes. Floating point uses the signed minimum and
/// maximum, which ignore NaN.
enum LaneOperation {
  LaneAdd,
  LaneMultiply,
  LaneSignedMin,
  LaneSignedMax,
  LaneUnsignedMin,
  LaneUnsignedMax,
  LaneAnd,
  LaneOr,
  LaneXor
};

#ifdef __cplusplus
} // namespace lanewise::abi
#else

#define LW_QUERY __attribute__((const))
#define LW_COLLECTIVE __attribute__((convergent))

// As the OpenCL functions of the same names. The dimension may be any value, and need not be
// constant.
LW_QUERY ulong __lw_global_id(uint dimension);
LW_QUERY ulong __lw_local_id(uint dimension);
LW_QUERY ulong __lw_group_id(uint dimension);
LW_QUERY ulong __lw_global_size(uint dimension);
LW_QUERY ulong __lw_local_size(uint dimension);
LW_QUERY ulong __lw_enqueued_local_size(uint dimension);
LW_QUERY ulong __lw_num_groups(uint dimension);
LW_QUERY ulong __lw_global_offset(uint dimension);
LW_QUERY ulong __lw_local_linear_id(void);
LW_QUERY uint __lw_work_dim(void);

/// Launch::host.
LW_QUERY void* __lw_host(void);

LW_COLLECTIVE void __lw_barrier(void);

/// Local memory for the library's own use: 8 bytes for each of maxWorkGroupSize + 8 work-items.
LW_QUERY local void* __lw_group_scratch(void);

LW_QUERY bool __lw_is_local(generic const void* pointer);
LW_QUERY bool __lw_is_private(generic const void* pointer);

// A sub-group is a run of consecutive linear local ids. Only a group's last one can be partial.
// Its size is a constant once the kernel is compiled: 8, 16 or 32.
LW_QUERY uint __lw_max_sub_group_size(void);
LW_QUERY uint __lw_sub_group_id(void);
LW_QUERY uint __lw_sub_group_lane(void);
LW_COLLECTIVE void __lw_sub_group_barrier(void);

/// Bit n is set if lane n is active and passes true.
LW_COLLECTIVE uint __lw_ballot(bool predicate);

// Only active lanes take part. `operation` and `inclusive` must be constants after inlining.
// A shuffle takes `lane` modulo the size. A `cluster` of 0 is the whole sub-group.
#define LW_LANE_PRIMITIVES(T)                                                                      \
  LW_COLLECTIVE T __lw_shuffle_##T(T value, uint lane);                                            \
  LW_COLLECTIVE T __lw_reduce_##T(T value, int operation, uint cluster);                           \
  LW_COLLECTIVE T __lw_scan_##T(T value, int operation, bool inclusive);
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
LW_LANE_PRIMITIVES(uchar)
LW_LANE_PRIMITIVES(ushort)
LW_LANE_PRIMITIVES(uint)
LW_LANE_PRIMITIVES(ulong)
LW_LANE_PRIMITIVES(half)
LW_LANE_PRIMITIVES(float)
LW_LANE_PRIMITIVES(double)

#endif
