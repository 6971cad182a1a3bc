// A few work-items each add up long dot products, in order, so each sum waits for the one before.
//: range 4 group 1
//: out double 192
//: in double 131072
//: in double 32816
//: value int 32768
//: value int 48
kernel void run(global double* out, global const double* a, global const double* b, int n,
                int lags) {
  int id = get_global_id(0);
  for (int lag = 0; lag < lags; ++lag) {
    double sum = 0;
    for (int i = 0; i < n; ++i)
      sum += a[id * n + i] * b[i + lag];
    out[id * lags + lag] = sum;
  }
}
