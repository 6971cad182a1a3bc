// One work-item for each row.
//: range 2048 group 64
//: out float 2048
//: in float 4000000
//: in float 2000
//: value int 2000
kernel void run(global float* y, global const float* a, global const float* x, int n) {
  int row = get_global_id(0);
  if (row >= n)
    return;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * x[k];
  y[row] = sum;
}
