// One work-item for each row, in groups of one, with fast math.
//: range 1024 group 1
//: out float 1024
//: in float 1048576
//: in float 1024
//: value int 1024
//: options -cl-fast-relaxed-math
kernel void run(global float* y, global const float* a, global const float* x, int n) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * x[k];
  y[row] = sum;
}
