// Horner's rule on float8.
//: range 131072
//: out float 1048576
//: in float 1048576
//: in float 64
//: value int 64
kernel void run(global float8* out, global const float8* in, constant float* coefficients, int n) {
  float8 x = in[get_global_id(0)], sum = 0;
  for (int k = 0; k < n; ++k)
    sum = sum * x + coefficients[k];
  out[get_global_id(0)] = sum;
}
