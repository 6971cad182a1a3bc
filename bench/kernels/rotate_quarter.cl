// Turns an RGBA picture, whose sides are powers of two, by a right angle.
//: range 2048x1024 group 16x16
//: out uchar 8388608
//: in uchar 8388608
kernel void run(global uchar4* out, global const uchar4* in) {
  size_t x = get_global_id(0), y = get_global_id(1);
  size_t width = get_global_size(0), height = get_global_size(1);
  out[y * width + x] = in[(width - 1 - x) * height + y];
}
