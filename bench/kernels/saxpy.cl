// Streaming with a guard, on an awkward size.
//: range 8000000 group 256
//: out float 8000000
//: in float 8000000
//: in float 8000000
//: value float 2.5
//: value int 7999937
kernel void run(global float* z, global const float* x, global const float* y, float a, int n) {
  int i = get_global_id(0);
  if (i < n)
    z[i] = a * x[i] + y[i];
}
