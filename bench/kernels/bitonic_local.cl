// Sorts each group's keys in local memory.
//: range 262144 group 256
//: out uint 262144
//: in uint 262144
//: local 1024
kernel void run(global uint* out, global const uint* in, local uint* keys) {
  int id = get_local_id(0);
  keys[id] = in[get_global_id(0)];
  for (int block = 2; block <= get_local_size(0); block *= 2)
    for (int distance = block / 2; distance > 0; distance /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint own = keys[id], other = keys[id ^ distance];
      bool keepSmaller = ((id & block) == 0) == ((id & distance) == 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      keys[id] = keepSmaller ? min(own, other) : max(own, other);
    }
  out[get_global_id(0)] = keys[id];
}
