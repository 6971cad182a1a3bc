// Edges of a byte image, with clamped indices.
//: range 1920x1080
//: out uchar 2073600
//: in uchar 2073600
//: value int 1920
//: value int 1080
int pixel(global const uchar* image, int x, int y, int w, int h) {
  return image[clamp(y, 0, h - 1) * w + clamp(x, 0, w - 1)];
}

kernel void run(global uchar* out, global const uchar* in, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
#define AT(dx, dy) pixel(in, x + dx, y + dy, w, h)
  int across = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
  int down = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
  out[y * w + x] = min(abs(across) + abs(down), 255u);
}
