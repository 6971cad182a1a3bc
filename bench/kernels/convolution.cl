// A 7x7 filter with zero padding.
//: range 1024x1024
//: out float 1048576
//: in float 1048576
//: in float 49
//: value int 1024
//: value int 3
kernel void run(global float* out, global const float* in, constant float* weights, int n,
                int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx) {
      int u = x + dx, v = y + dy;
      if (u >= 0 && u < n && v >= 0 && v < n)
        sum += in[v * n + u] * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
    }
  out[y * n + x] = sum;
}
