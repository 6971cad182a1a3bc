// A matrix product in which each work-item has a 4x4 block of the result.
//: range 128x128 group 8x8
//: out float 262144
//: in float 262144
//: in float 262144
//: value int 128
kernel void run(global float4* c, global const float4* a, global const float4* b, int quads) {
  int x = get_global_id(0), y = 4 * get_global_id(1);
  float4 sums[4] = {0};
  for (int k = 0; k < quads; ++k) {
    global const float4* column = b + 4 * k * quads + x;
    float4 b0 = column[0], b1 = column[quads], b2 = column[2 * quads], b3 = column[3 * quads];
    for (int row = 0; row < 4; ++row) {
      float4 left = a[(y + row) * quads + k];
      sums[row] += left.x * b0 + left.y * b1 + left.z * b2 + left.w * b3;
    }
  }
  for (int row = 0; row < 4; ++row)
    c[(y + row) * quads + x] = sums[row];
}
