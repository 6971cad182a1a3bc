// Streaming within the cache, with size_t indices and the default local size.
//: range 100000
//: out double 100000
//: in double 100000
//: in double 100000
kernel void run(global double* a, global const double* b, global const double* c) {
  size_t i = get_global_id(0);
  a[i] = b[i] + 3.0 * c[i];
}
