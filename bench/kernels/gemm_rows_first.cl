// The naive product in double, with the row in the first dimension.
//: range 400x400
//: out double 160000
//: in double 160000
//: in double 160000
//: value uint 400
kernel void run(global double* c, global const double* a, global const double* b, uint n) {
  uint row = get_global_id(0), column = get_global_id(1);
  double sum = 0;
  for (uint k = 0; k < n; ++k)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
