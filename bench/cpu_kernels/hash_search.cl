// Groups of one hash sixteen candidates at a time, and give up on a batch that can't match.
//: range 256 group 1
//: out uint 256
//: in uint 4096
//: value int 256
#define MIX(a, b, c, d, word, shift)                                                               \
  a = b + rotate(a + bitselect(d, c, b) + (word), (uint16)(shift))
#define ROUND(first, salt)                                                                         \
  MIX(a, b, c, d, (first) + (salt), 5);                                                            \
  MIX(d, a, b, c, words[1] ^ (salt), 11);                                                          \
  MIX(c, d, a, b, words[2] + (salt), 17);                                                          \
  MIX(b, c, d, a, words[3] ^ (salt), 23)
kernel void run(global uint* found, global const uint* keys, int batches) {
  int id = get_global_id(0);
  uint words[4];
  for (int k = 0; k < 4; ++k)
    words[k] = keys[id * 16 + k];
  uint16 candidates = vload16(id, keys);
  for (int batch = 0; batch < batches; ++batch) {
    uint16 first = candidates + (uint)batch * words[0];
    uint16 a = 0x243f6a88, b = 0x85a308d3, c = 0x13198a2e, d = 0x03707344;
#pragma unroll
    for (uint round = 1; round <= 10; ++round) {
      ROUND(first, round * 0x9e3779b9);
    }
    if (!any((a & 0x3ff) == 0))
      continue;
    ROUND(first, 0x7f4a7c15);
    if (!any((b & 0xf) == 0))
      continue;
    ROUND(first, 0x2545f491);
    uint8 half_sum = d.lo + d.hi;
    uint4 quarter = half_sum.lo ^ half_sum.hi;
    found[id] ^= quarter.x + quarter.y + quarter.z + quarter.w;
  }
}
