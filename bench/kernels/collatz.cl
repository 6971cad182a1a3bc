// A divergent loop with a divergent branch, in 64 bits.
//: range 100000 group 100
//: out uint 100000
kernel void run(global uint* out) {
  ulong n = get_global_id(0) + 1;
  uint steps = 0;
  for (; n != 1; ++steps) {
    if (n % 2 == 0)
      n /= 2;
    else
      n = 3 * n + 1;
  }
  out[get_global_id(0)] = steps;
}
