// Prices an option on a binomial tree that lies in a private array.
//: range 1024 group 64
//: out float 1024
//: in float 1024
//: value int 200
kernel void run(global float* prices, global const float* chances, int steps) {
  float values[257], up = chances[get_global_id(0)];
  for (int i = 0; i <= steps; ++i)
    values[i] = fmax(i * up - 20, 0);
  for (int step = steps; step > 0; --step)
    for (int i = 0; i < step; ++i)
      values[i] = up * values[i + 1] + (1 - up) * values[i];
  prices[get_global_id(0)] = values[0];
}
