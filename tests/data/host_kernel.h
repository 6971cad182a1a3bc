// As much of OpenCL C as support/random_kernel.cpp uses, for a C compiler. support/host_kernel.cpp
// runs the result.
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef _Float16 half;
typedef uint uint2 __attribute__((ext_vector_type(2)));
typedef uint uint3 __attribute__((ext_vector_type(3)));
typedef uint uint4 __attribute__((ext_vector_type(4)));
typedef float float4 __attribute__((ext_vector_type(4)));

#define kernel
#define global
#define local
#define constant const
#define SHARED static

struct Item {
  ulong globalId[3], globalSize[3], globalOffset[3], localId[3], localSize[3], groupId[3];
  void (*pause)(int atBarrier);
};
struct Item* self;

#define get_global_id(d) self->globalId[d]
#define get_global_size(d) self->globalSize[d]
#define get_global_offset(d) self->globalOffset[d]
#define get_local_id(d) self->localId[d]
#define get_local_size(d) self->localSize[d]
#define get_group_id(d) self->groupId[d]
#define barrier(flags) self->pause(1)

static ulong get_global_linear_id(void) {
  ulong id = 0;
  for (int d = 2; d >= 0; --d)
    id = id * get_global_size(d) + get_global_id(d) - get_global_offset(d);
  return id;
}

static ulong get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define clamp(x, low, high) min(max(x, low), high)
#define popcount(x) (uint) __builtin_popcount(x)
#define mul_hi(a, b) (uint)((ulong)(a) * (b) >> 32)
#define fmod __builtin_elementwise_fmod
#define AS(To, From, x)                                                                            \
  ((union {                                                                                        \
    From from;                                                                                     \
    To to;                                                                                         \
  }){x})                                                                                           \
      .to
#define as_uint(x) AS(uint, float, x)
#define as_ushort(x) AS(ushort, half, x)

static uint4 vload4(ulong index, const uint* p) {
  p += 4 * index;
  return (uint4){p[0], p[1], p[2], p[3]};
}

static void vstore3(uint3 value, ulong index, uint* p) {
  for (int element = 0; element < 3; ++element)
    p[3 * index + element] = value[element];
}

#define ATOMIC(name, result)                                                                       \
  static uint atomic_##name(uint* p, uint value) {                                                 \
    const uint old = *p;                                                                           \
    *p = result;                                                                                   \
    return old;                                                                                    \
  }
ATOMIC(sum, old + value)
ATOMIC(max, max(old, value))
ATOMIC(and, old& value)
ATOMIC(or, old | value)
ATOMIC(xor, old ^ value)
ATOMIC(xchg, value)
#define atomic_inc(p) atomic_sum(p, 1)

static uint atomic_cmpxchg(uint* p, uint expected, uint value) {
  return atomic_xchg(p, *p == expected ? value : *p);
}

/// The kernels wait by adding zero, and never while they hold a lock.
static uint atomic_add(uint* p, uint value) {
  if (value == 0)
    self->pause(0);
  return atomic_sum(p, value);
}

// The whole work-group calls each sub-group function together.

#define get_sub_group_id() (uint)(get_local_linear_id() / 16)
#define get_sub_group_local_id() (uint)(get_local_linear_id() % 16)

static uint get_sub_group_size(void) {
  const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
  return min(items - 16 * get_sub_group_id(), 16u);
}

/// The values of the caller's sub-group.
static const uint* gather(uint value) {
  static uint values[256];
  barrier();
  values[get_local_linear_id()] = value;
  barrier();
  return values + 16 * get_sub_group_id();
}

static uint sub_group_shuffle(uint value, uint lane) {
  return gather(value)[lane];
}
#define sub_group_broadcast sub_group_shuffle

static uint sub_group_reduce_add(uint value) {
  const uint* values = gather(value);
  uint sum = 0;
  for (uint lane = 0; lane < get_sub_group_size(); ++lane)
    sum += values[lane];
  return sum;
}

static uint sub_group_scan_inclusive_max(uint value) {
  const uint* values = gather(value);
  for (uint lane = 0; lane < get_sub_group_local_id(); ++lane)
    value = max(value, values[lane]);
  return value;
}

static uint4 sub_group_ballot(int holds) {
  return (uint4){sub_group_reduce_add((uint)(holds != 0) << get_sub_group_local_id())};
}

static uint SUM_IF(int holds, uint value) {
  const uint sum = sub_group_reduce_add(holds ? value : 0);
  return holds ? sum : 0;
}
