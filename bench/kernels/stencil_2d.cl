// A five-point stencil that copies its edges.
//: range 1504x1504 group 16x16
//: out float 2250000
//: in float 2250000
//: value int 1500
//: value int 1500
kernel void run(global float* out, global const float* in, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h)
    return;
  int i = y * w + x;
  if (x == 0 || y == 0 || x == w - 1 || y == h - 1)
    out[i] = in[i];
  else
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - w] + in[i + w]);
}
