// Double sin, cos, exp and log.
//: range 500000
//: out double 500000
//: in double 500000
kernel void run(global double* out, global const double* in) {
  size_t i = get_global_id(0);
  double x = 20 * in[i];
  out[i] = sin(x) * exp(-0.1 * x) + cos(2 * x) * log(x + 1);
}
