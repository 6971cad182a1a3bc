// Each work-item fills a private array with random numbers, and then works through the batch.
//: range 16 group 1
//: out double 16
//: in uint 16
//: value int 384
#define BATCH 256
kernel void run(global double* out, global const uint* seeds, int batches) {
  ulong state = seeds[get_global_id(0)];
  double values[2 * BATCH], lengths[BATCH], sum = 0;
  for (int batch = 0; batch < batches; ++batch) {
    for (int i = 0; i < 2 * BATCH; ++i) {
      state = state * 6364136223846793005 + 1;
      values[i] = (int)(state >> 32) * 0x1p-31;
    }
    for (int i = 0; i < BATCH; ++i)
      lengths[i] = sqrt(values[i] * values[i] + values[i + BATCH] * values[i + BATCH]);
    for (int i = 0; i < BATCH; ++i)
      sum += fmax(1 - lengths[i], 0);
  }
  out[get_global_id(0)] = sum;
}
