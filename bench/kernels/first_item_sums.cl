// The first work-item of each group adds up the group's numbers, and the others do nothing.
//: range 65536 group 64
//: out uint 1024
//: in uint 1048576
kernel void run(global uint* sums, global const uint* in) {
  if (get_local_id(0) == 0) {
    uint sum = 0;
    for (int k = 0; k < 1024; ++k)
      sum += in[get_group_id(0) * 1024 + k];
    sums[get_group_id(0)] = sum;
  }
}
