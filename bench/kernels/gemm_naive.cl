// A matrix product with one work-item for each element.
//: range 512x512 group 16x16
//: out float 262144
//: in float 262144
//: in float 262144
//: value int 512
kernel void run(global float* c, global const float* a, global const float* b, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
