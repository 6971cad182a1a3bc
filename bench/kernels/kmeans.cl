// The nearest of 32 centres, with the point in a private array.
//: range 65536 group 256
//: out int 65536
//: in float 1048576
//: in float 512
//: value int 32
//: value int 16
#pragma OPENCL FP_CONTRACT OFF
kernel void run(global int* nearest, global const float* points, global const float* centres,
                int count, int dimensions) {
  int i = get_global_id(0), best = 0;
  float point[32], least = INFINITY;
  for (int d = 0; d < dimensions; ++d)
    point[d] = points[i * dimensions + d];
  for (int c = 0; c < count; ++c) {
    float distance = 0;
    for (int d = 0; d < dimensions; ++d) {
      float gap = point[d] - centres[c * dimensions + d];
      distance += gap * gap;
    }
    if (distance < least) {
      least = distance;
      best = c;
    }
  }
  nearest[i] = best;
}
