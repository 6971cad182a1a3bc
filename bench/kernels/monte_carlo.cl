// Counts random points in a circle.
//: range 16384 group 64
//: out uint 16384
//: in uint 16384
//: value int 500
#pragma OPENCL FP_CONTRACT OFF
float next(uint* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return (*state >> 8) * 0x1p-24f;
}

kernel void run(global uint* hits, global const uint* seeds, int samples) {
  uint state = seeds[get_global_id(0)] | 1, count = 0;
  for (int sample = 0; sample < samples; ++sample) {
    float x = next(&state), y = next(&state);
    if (x * x + y * y < 1)
      ++count;
  }
  hits[get_global_id(0)] = count;
}
