// Work-group functions and sub-group ballots.
#include "abi/primitives.h"
#include "kernel/library.h"

// A work-group function takes two barriers. Before the first, a sub-group writes only its own
// slot, and the shared slot is written only between the two. So one function can't disturb the
// results of the one before, which other sub-groups may still be reading.

HELPER local ulong* sharedSlot(void) {
  return __lw_group_scratch();
}

HELPER local ulong* subGroupSlot(uint subGroup) {
  return sharedSlot() + 1 + subGroup;
}

EXPORT ulong broadcastInGroup(ulong value, size_t x, size_t y, size_t z) {
  __lw_barrier();
  if (__lw_local_linear_id() == x + __lw_local_size(0) * (y + __lw_local_size(1) * z))
    *sharedSlot() = value;
  __lw_barrier();
  return *sharedSlot();
}

#define DEFINE_INTEGER_COMBINE(T, SIGNED)                                                          \
  HELPER T combine_##T(T a, T b, int operation) {                                                  \
    return operation == LaneAdd           ? a + b                                                  \
           : operation == LaneMultiply    ? a * b                                                  \
           : operation == LaneSignedMin   ? (T)min((SIGNED)a, (SIGNED)b)                           \
           : operation == LaneSignedMax   ? (T)max((SIGNED)a, (SIGNED)b)                           \
           : operation == LaneUnsignedMin ? min(a, b)                                              \
           : operation == LaneUnsignedMax ? max(a, b)                                              \
           : operation == LaneAnd         ? a & b                                                  \
           : operation == LaneOr          ? a | b                                                  \
                                          : a ^ b;                                                 \
  }
DEFINE_INTEGER_COMBINE(uint, int)
DEFINE_INTEGER_COMBINE(ulong, long)

#define DEFINE_FLOAT_COMBINE(T)                                                                    \
  HELPER T combine_##T(T a, T b, int operation) {                                                  \
    return operation == LaneAdd         ? a + b                                                    \
           : operation == LaneMultiply  ? a * b                                                    \
           : operation == LaneSignedMin ? fmin(a, b)                                               \
                                        : fmax(a, b);                                              \
  }
DEFINE_FLOAT_COMBINE(float)
DEFINE_FLOAT_COMBINE(double)

/// Each sub-group reduces its lanes. One work-item then replaces each of those totals with the
/// total of the sub-groups before it. The last three arguments must be constants.
#define DEFINE_COMBINE_IN_GROUP(T)                                                                 \
  EXPORT T combineInGroup(T value, int operation, bool isReduction, bool isInclusive) {            \
    local T* own = (local T*)subGroupSlot(__lw_sub_group_id());                                    \
    *own = __lw_reduce_##T(value, operation, 0);                                                   \
    __lw_barrier();                                                                                \
    if (__lw_local_linear_id() == 0) {                                                             \
      T total = *(local T*)subGroupSlot(0);                                                        \
      for (uint subGroup = 1; subGroup < get_num_sub_groups(); ++subGroup) {                       \
        local T* slot = (local T*)subGroupSlot(subGroup);                                          \
        const T next = combine_##T(total, *slot, operation);                                       \
        *slot = total;                                                                             \
        total = next;                                                                              \
      }                                                                                            \
      *(local T*)sharedSlot() = total;                                                             \
    }                                                                                              \
    __lw_barrier();                                                                                \
    if (isReduction)                                                                               \
      return *(local T*)sharedSlot();                                                              \
    const T before = *own;                                                                         \
    const T within = __lw_scan_##T(value, operation, isInclusive);                                 \
    return __lw_sub_group_id() == 0 ? within : combine_##T(before, within, operation);             \
  }
DEFINE_COMBINE_IN_GROUP(uint)
DEFINE_COMBINE_IN_GROUP(ulong)
DEFINE_COMBINE_IN_GROUP(float)
DEFINE_COMBINE_IN_GROUP(double)

EXPORT int work_group_any(int predicate) {
  return combineInGroup((uint)(predicate != 0), LaneOr, true, false);
}

EXPORT int work_group_all(int predicate) {
  return !work_group_any(!predicate);
}

// A sub-group has at most 32 lanes, so only the first word of a ballot counts.

HELPER uint4 ballotOf(uint lanes) {
  return (uint4)(lanes, 0, 0, 0);
}

HELPER uint lanesBelow(void) {
  return (1u << __lw_sub_group_lane()) - 1;
}

HELPER uint lanesUpTo(void) {
  return (2u << __lw_sub_group_lane()) - 1;
}

/// A partial sub-group too counts the bits of a whole one.
HELPER uint allLanes(void) {
  return ~0u >> (32 - __lw_max_sub_group_size());
}

EXPORT uint4 sub_group_ballot(int predicate) {
  return ballotOf(__lw_ballot(predicate != 0));
}

EXPORT int sub_group_inverse_ballot(uint4 ballot) {
  return ballot.x >> __lw_sub_group_lane() & 1;
}

EXPORT int sub_group_ballot_bit_extract(uint4 ballot, uint index) {
  return ballot[index / 32 % 4] >> index & 1;
}

EXPORT uint sub_group_ballot_bit_count(uint4 ballot) {
  return popcount(ballot.x & allLanes());
}

EXPORT uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return popcount(ballot.x & lanesUpTo());
}

EXPORT uint sub_group_ballot_exclusive_scan(uint4 ballot) {
  return popcount(ballot.x & lanesBelow());
}

EXPORT uint sub_group_ballot_find_lsb(uint4 ballot) {
  return ctz(ballot.x & allLanes());
}

EXPORT uint sub_group_ballot_find_msb(uint4 ballot) {
  return 31 - clz(ballot.x & allLanes());
}

EXPORT uint4 get_sub_group_eq_mask(void) {
  return ballotOf(1u << __lw_sub_group_lane());
}

EXPORT uint4 get_sub_group_ge_mask(void) {
  return ballotOf(allLanes() & ~lanesBelow());
}

EXPORT uint4 get_sub_group_gt_mask(void) {
  return ballotOf(allLanes() & ~lanesUpTo());
}

EXPORT uint4 get_sub_group_le_mask(void) {
  return ballotOf(lanesUpTo());
}

EXPORT uint4 get_sub_group_lt_mask(void) {
  return ballotOf(lanesBelow());
}
