// Recovers three indices from one by 64-bit division.
//: range 2000000 group 1000
//: out float 2000000
//: in float 20000
//: in float 10000
//: value long 200
//: value long 100
kernel void run(global float* out, global const float* a, global const float* b, long nx, long ny) {
  long i = get_global_id(0);
  long x = i % nx, y = i / nx % ny, z = i / nx / ny;
  out[(z * ny + y) * nx + x] = a[y * nx + x] * b[z * ny + y];
}
