// Sums each group through sub-group reductions. The result doesn't depend on their size.
//: range 2097152 group 64
//: out uint 32768
//: in uint 2097152
//: options -cl-std=CL3.0
kernel void run(global uint* sums, global const uint* in) {
  local uint partial[64];
  uint sum = sub_group_reduce_add(in[get_global_id(0)]);
  if (get_sub_group_local_id() == 0)
    partial[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (uint k = 1; k < get_num_sub_groups(); ++k)
      sum += partial[k];
    sums[get_group_id(0)] = sum;
  }
}
