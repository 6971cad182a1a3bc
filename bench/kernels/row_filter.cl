// A recursive filter along each row, which reads its last result back from global memory.
//: range 1024
//: out float 1024000
//: in float 1024000
//: value int 1000
kernel void run(global float* out, global const float* in, int n) {
  int start = get_global_id(0) * n;
  out[start] = in[start];
  for (int k = 1; k < n; ++k)
    out[start + k] = 0.75f * out[start + k - 1] + 0.25f * in[start + k];
}
