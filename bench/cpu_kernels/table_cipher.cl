// Groups of one encrypt a chain of blocks with a Feistel network, whose tables depend on the key.
//: range 32 group 1
//: out uint 65536
//: in uint 65536
//: in uint 1024
//: in uint 512
//: value int 1024
#define ROUNDS 16
kernel void run(global uint2* out, global const uint2* in, global const uint* boxes,
                global const uint* keys, int blocks) {
  local uint tables[4][256];
  int id = get_global_id(0);
  global const uint* key = keys + id * ROUNDS;
  for (int i = 0; i < 1024; ++i)
    tables[i / 256][i % 256] = boxes[i] ^ key[i % ROUNDS];
  uint2 state = 0;
  for (int block = id * blocks; block < (id + 1) * blocks; ++block) {
    state ^= in[block];
    for (int round = 0; round < ROUNDS; ++round) {
      uint x = state.x ^ key[round];
      uint mixed = (tables[0][x & 255] ^ tables[1][x >> 8 & 255]) +
                   (tables[2][x >> 16 & 255] ^ tables[3][x >> 24]);
      state = (uint2)(state.y ^ mixed, state.x);
    }
    out[block] = state;
  }
}
