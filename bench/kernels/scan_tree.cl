// An exclusive scan of each group, up a tree and down again.
//: range 524288 group 128
//: out uint 1048576
//: in uint 1048576
//: local 1024
kernel void run(global uint* out, global const uint* in, local uint* tree) {
  int id = get_local_id(0), i = get_global_id(0), n = 2 * get_local_size(0), stride = 1;
  tree[2 * id] = in[2 * i];
  tree[2 * id + 1] = in[2 * i + 1];
  for (int active = n / 2; active > 0; active /= 2, stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < active)
      tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
  }
  if (id == 0)
    tree[n - 1] = 0;
  for (int active = 1; active < n; active *= 2) {
    stride /= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < active) {
      int left = stride * (2 * id + 1) - 1, right = left + stride;
      uint saved = tree[left];
      tree[left] = tree[right];
      tree[right] += saved;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[2 * i] = tree[2 * id];
  out[2 * i + 1] = tree[2 * id + 1];
}
