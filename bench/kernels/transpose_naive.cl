// A transposition straight through global memory.
//: range 1600x1600 group 16x16
//: out float 2560000
//: in float 2560000
//: value int 1600
kernel void run(global float* out, global const float* in, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  out[x * n + y] = in[y * n + x];
}
