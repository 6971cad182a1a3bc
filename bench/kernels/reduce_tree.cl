// One element for each work-item, then a tree in local memory.
//: range 4194304 group 256
//: out float 16384
//: in float 4194304
//: local 1024
//: value uint 4194000
kernel void run(global float* sums, global const float* in, local float* partial, uint n) {
  uint id = get_local_id(0), i = get_global_id(0);
  partial[id] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
    if (id < s)
      partial[id] += partial[id + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (id == 0)
    sums[get_group_id(0)] = partial[0];
}
