// Each work-item takes another case of a switch in every step.
//: range 65536
//: out uint 65536
//: in uint 65536
kernel void run(global uint* out, global const uint* seeds) {
  uint random = seeds[get_global_id(0)], state = 1;
  for (int step = 0; step < 64; ++step) {
    random = random * 1664525 + 1013904223;
    switch (random >> 29) {
    case 0:
      state += random;
      break;
    case 1:
      state ^= random >> 3;
      break;
    case 2:
      state *= 3;
      break;
    case 3:
      state -= step;
      break;
    default:
      state = ~state;
    }
  }
  out[get_global_id(0)] = state;
}
