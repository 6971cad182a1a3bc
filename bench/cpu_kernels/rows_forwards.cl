// Each work-item smooths one row of a grid, walking forwards, several times over.
//: range 512 group 1
//: out double 262144
//: in double 263168
//: value int 512
//: value int 32
kernel void run(global double* out, global const double* in, int n, int sweeps) {
  int row = get_global_id(0);
  global const double *above = in + row * n, *here = above + n, *below = here + n;
  for (int sweep = 0; sweep < sweeps; ++sweep)
    for (int i = 1; i < n - 1; ++i)
      out[row * n + i] =
          0.5 * out[row * n + i] + 0.125 * (here[i - 1] + here[i + 1] + above[i] + below[i]);
}
