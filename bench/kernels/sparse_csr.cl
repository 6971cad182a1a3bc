// A sparse matrix-vector product with rows of 1 to 31 entries.
//: range 131072 group 128
//: out float 131072
//: in uint 131073
//: in uint 2097200
//: in float 2097200
//: in float 131072
kernel void prepare(global float* y, global int* starts, global uint* columns,
                    global const float* values, global const float* x) {
  int row = get_global_id(0), n = get_global_size(0);
  starts[row] = row * 16 + (uint)starts[row] % 16;
  if (row == 0)
    starts[n] = n * 16;
  for (int k = row * 16; k < row * 16 + 16; ++k)
    columns[k] = (row + columns[k] % 2048) % n;
}

kernel void run(global float* y, global const int* starts, global const int* columns,
                global const float* values, global const float* x) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k)
    sum += values[k] * x[columns[k]];
  y[row] = sum;
}
