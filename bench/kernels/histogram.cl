// Counts bytes with local atomics, then adds each group's counts to the total.
//: range 65536 group 256
//: out uint 256
//: in uchar 4194304
//: value uint 4194304
kernel void run(global uint* counts, global const uchar* data, uint n) {
  local uint bins[256];
  uint id = get_local_id(0);
  bins[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0))
    atomic_inc(&bins[data[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counts[id], bins[id]);
}
