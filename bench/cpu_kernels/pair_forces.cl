// Groups of one add up the forces on a block of atoms, with float4 and another block in local
// memory.
//: range 64 group 1
//: out float 8192
//: in float 8192
//: value int 16
#define BLOCK 32
kernel void run(global float4* forces, global const float4* atoms, int neighbours) {
  local float4 others[BLOCK], sums[BLOCK];
  int block = get_group_id(0), blocks = get_num_groups(0);
  for (int i = 0; i < BLOCK; ++i)
    sums[i] = 0;
  for (int step = 1; step <= neighbours; ++step) {
    for (int j = 0; j < BLOCK; ++j)
      others[j] = atoms[(block + step) % blocks * BLOCK + j];
    for (int i = 0; i < BLOCK; ++i) {
      float4 own = atoms[block * BLOCK + i], force = 0;
      for (int j = 0; j < BLOCK; ++j) {
        float4 apart = (float4)(others[j].xyz - own.xyz, 0);
        apart -= rint(apart);
        float square = dot(apart, apart);
        if (square < 0.2f) {
          float inverse = rsqrt(square + 0.01f), fade = 0.2f - square;
          force += apart * (own.w * others[j].w * fade * inverse * inverse * inverse);
        }
      }
      sums[i] += force;
    }
  }
  for (int i = 0; i < BLOCK; ++i)
    forces[block * BLOCK + i] = sums[i];
}
