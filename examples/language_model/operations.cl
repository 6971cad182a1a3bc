// The operations on bfloat16 weights that need no cooperative matrices. Sums are in float.

/// c = a * b, one work-item for each element. A step holds the distances between rows and between
/// columns.
kernel void multiply(global const __bf16* a, ulong2 aStep, global const __bf16* b, ulong2 bStep,
                     global float* c, ulong depth) {
  const size_t row = get_global_id(1);
  const size_t column = get_global_id(0);
  float sum = 0;
  for (size_t k = 0; k < depth; ++k)
    sum += (float)a[row * aStep.x + k * aStep.y] * (float)b[k * bStep.x + column * bStep.y];
  c[row * get_global_size(0) + column] = sum;
}

/// y = weights * x. A sub-group takes ROWS rows, whose sums are independent and share the loads of
/// x, and its work-items read neighbouring columns.
__attribute__((intel_reqd_sub_group_size(LANES))) kernel void
multiplyVector(global const __bf16* weights, global const float* x, global float* y, ulong rows,
               ulong columns) {
  const size_t lane = get_sub_group_local_id();
  const size_t first = get_group_id(0) * ROWS;
  global const __bf16* line[ROWS];
  float sums[ROWS];
  for (int row = 0; row < ROWS; ++row) {
    line[row] = weights + min(first + row, (size_t)rows - 1) * columns + lane;
    sums[row] = 0;
  }
  size_t k = 0;
  for (; k + LANES <= columns; k += LANES)
    for (int row = 0; row < ROWS; ++row)
      sums[row] += (float)line[row][k] * x[k + lane];
  for (int row = 0; row < ROWS; ++row) {
    if (k + lane < columns)
      sums[row] += (float)line[row][k] * x[k + lane];
    const float sum = sub_group_reduce_add(sums[row]);
    if (lane == 0 && first + row < rows)
      y[first + row] = sum;
  }
}

/// Looks up the embedding of each token.
kernel void gatherRows(global const __bf16* table, global const uint* tokens, global __bf16* out) {
  const size_t columns = get_global_size(0);
  const size_t row = get_global_id(1);
  out[row * columns + get_global_id(0)] = table[tokens[row] * columns + get_global_id(0)];
}

/// Copies to an offset, as when keys and values are appended to a cache.
kernel void copy(global const __bf16* from, global __bf16* to, ulong offset) {
  to[offset + get_global_id(0)] = from[get_global_id(0)];
}
