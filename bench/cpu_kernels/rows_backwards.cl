// Each work-item raises the degree of its own curve, walking backwards along its row in place.
//: range 256 group 1
//: out float 131072
//: in float 131072
//: value int 512
kernel void run(global float* out, global const float* in, int n) {
  global float* row = out + get_global_id(0) * n;
  for (int i = 0; i < n; ++i)
    row[i] = in[get_global_id(0) * n + i];
  for (int degree = n / 2; degree < n; ++degree) {
    float step = 1.0f / degree;
    row[degree] = row[degree - 1];
    for (int i = degree - 1; i > 0; --i)
      row[i] += i * step * (row[i - 1] - row[i]);
  }
}
