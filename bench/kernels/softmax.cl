// A group for each row, with two reductions in local memory.
//: range 131072 group 128
//: out float 1024000
//: in float 1024000
//: value int 1000
float combine(float value, bool largest, local float* partial) {
  int id = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  partial[id] = value;
  for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < s)
      partial[id] = largest ? fmax(partial[id], partial[id + s]) : partial[id] + partial[id + s];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return partial[0];
}

kernel void run(global float* out, global const float* in, int n) {
  local float partial[128];
  in += get_group_id(0) * n;
  out += get_group_id(0) * n;
  float top = -INFINITY, sum = 0;
  for (int k = get_local_id(0); k < n; k += get_local_size(0))
    top = fmax(top, in[k]);
  top = combine(top, true, partial);
  for (int k = get_local_id(0); k < n; k += get_local_size(0))
    sum += out[k] = exp(in[k] - top);
  sum = combine(sum, false, partial);
  for (int k = get_local_id(0); k < n; k += get_local_size(0))
    out[k] *= n / sum;
}
