// A seven-point stencil on the interior, with unsigned indices and narrow groups.
//: range 128x128x128 group 8x4x4
//: out float 2097152
//: in float 2097152
//: value uint 128
kernel void run(global float* out, global const float* in, uint n) {
  uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1) {
    uint i = (z * n + y) * n + x;
    out[i] =
        in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] + 6 * in[i];
  }
}
