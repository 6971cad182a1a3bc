// A dot product in a grid-stride loop, then a tree.
//: range 16384 group 256
//: out float 64
//: in float 4000000
//: in float 4000000
//: value int 4000000
kernel void run(global float* sums, global const float* a, global const float* b, int n) {
  local float partial[256];
  int id = get_local_id(0);
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    sum += a[i] * b[i];
  partial[id] = sum;
  for (int s = 128; s > 0; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < s)
      partial[id] += partial[id + s];
  }
  if (id == 0)
    sums[get_group_id(0)] = partial[0];
}
