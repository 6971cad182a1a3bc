// Rounds of integer multiplication, rotation and mixing.
//: range 524288
//: out uint 524288
//: in uint 524288
//: value int 32
kernel void run(global uint* out, global const uint* in, int rounds) {
  size_t i = get_global_id(0);
  uint a = in[i], b = i;
  for (int round = 0; round < rounds; ++round) {
    a = rotate(a * 0xcc9e2d51u, 15u) + b;
    b = rotate(b ^ a, 13u) * 5 + round;
    a ^= a >> 16;
  }
  out[i] = a ^ b;
}
