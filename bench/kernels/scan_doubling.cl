// An inclusive scan of each group, doubling the distance at each step.
//: range 1048576 group 256
//: out uint 1048576
//: in uint 1048576
//: local 1024
kernel void run(global uint* out, global const uint* in, local uint* totals) {
  int id = get_local_id(0);
  totals[id] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 1; distance < get_local_size(0); distance *= 2) {
    uint earlier = id >= distance ? totals[id - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    totals[id] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = totals[id];
}
