// The inner loop of each work-item tests for edges, and for an option, at every element.
//: range 256 group 1
//: out float 262144
//: in float 262144
//: value int 1024
//: value int 48
//: value int 1
kernel void run(global float* out, global const float* in, int n, int sweeps, int damped) {
  int row = get_global_id(0), rows = get_global_size(0);
  for (int sweep = 0; sweep < sweeps; ++sweep)
    for (int i = 0; i < n; ++i) {
      int at = row * n + i;
      float flow = in[at];
      if (row > 0)
        flow += in[at - n];
      if (row < rows - 1)
        flow += in[at + n];
      if (damped)
        flow += 0.5f * out[at];
      if (i >= sweep)
        out[at] = flow;
    }
}
