// The median of 15 neighbours, by insertion sort in a private array.
//: range 131072 group 64
//: out float 131072
//: in float 131100
//: value int 15
kernel void run(global float* out, global const float* in, int n) {
  int i = get_global_id(0);
  float window[32];
  for (int k = 0; k < n; ++k) {
    float value = in[i + k];
    int slot = k;
    for (; slot > 0 && window[slot - 1] > value; --slot)
      window[slot] = window[slot - 1];
    window[slot] = value;
  }
  out[i] = window[n / 2];
}
