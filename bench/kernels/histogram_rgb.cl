// Counts the three channels of an image in local memory, and adds each group's counts to the total.
//: range 262144 group 256
//: out uint 768
//: in uchar 1048576
kernel void run(global uint* totals, global const uchar4* pixels) {
  local uint counts[768];
  for (int bin = get_local_id(0); bin < 768; bin += get_local_size(0))
    counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uchar4 pixel = pixels[get_global_id(0)];
  atomic_inc(&counts[pixel.x]);
  atomic_inc(&counts[256 + pixel.y]);
  atomic_inc(&counts[512 + pixel.z]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = get_local_id(0); bin < 768; bin += get_local_size(0))
    atomic_add(&totals[bin], counts[bin]);
}
