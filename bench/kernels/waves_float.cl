// Float sin, cos, tanh and pow.
//: range 1000000
//: out float 1000000
//: in float 1000000
kernel void run(global float* out, global const float* in) {
  size_t i = get_global_id(0);
  float x = 20 * in[i];
  out[i] = sin(x) * cos(3 * x) + tanh(x - 10) + pow(x + 1, 0.7f);
}
