// Twelve work-items each stretch a key through one long chain of dependent steps.
//: range 12
//: out uint 12
//: in uint 48
//: value int 288000
kernel void run(global uint* out, global const uint* keys, int steps) {
  global const uint* key = keys + get_global_id(0) * 4;
  uint a = key[0], b = key[1], c = key[2], d = key[3];
  for (int step = 0; step < steps; ++step) {
    a += b ^ step;
    d = rotate(d ^ a, 13U);
    c += d;
    b = rotate(b ^ c, 9U);
  }
  out[get_global_id(0)] = a ^ b ^ c ^ d;
}
