// A loop that work-items leave at different times.
//: range 768x512 group 16x16
//: out int 393216
//: value int 256
#pragma OPENCL FP_CONTRACT OFF
kernel void run(global int* out, int limit) {
  int px = get_global_id(0), py = get_global_id(1);
  float cx = px * 0x1p-8f - 2, cy = py * 0x1p-8f - 1, x = 0, y = 0;
  int steps = 0;
  while (steps < limit && x * x + y * y <= 4) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    ++steps;
  }
  out[py * get_global_size(0) + px] = steps;
}
