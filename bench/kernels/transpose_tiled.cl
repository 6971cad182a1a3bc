// A transposition through a padded tile in local memory.
//: range 2048x2048 group 16x16
//: out float 4194304
//: in float 4194304
//: value uint 2048
kernel void run(global float* out, global const float* in, uint n) {
  local float tile[16][17];
  uint x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = in[get_global_id(1) * n + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_group_id(0) * 16 + y) * n + get_group_id(1) * 16 + x] = tile[x][y];
}
