// A 5x5 box filter on uchar4 pixels, with clamped indices.
//: range 1024x768 group 8x8
//: out uchar 3145728
//: in uchar 3145728
//: value int 1024
//: value int 768
kernel void run(global uchar4* out, global const uchar4* in, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  uint4 sum = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx)
      sum += convert_uint4(in[min(max(y + dy, 0), h - 1) * w + min(max(x + dx, 0), w - 1)]);
  out[y * w + x] = convert_uchar4(sum / 25);
}
