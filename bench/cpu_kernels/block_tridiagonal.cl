// Each of a few work-items solves block tridiagonal systems, with 4x4 blocks, in its own slab.
//: range 8 group 1
//: out double 65536
//: in double 786432
//: in double 65536
//: in double 8192
//: value int 32
#define N 4
#define CELLS 64
typedef double Block[N][N];

// Divides `upper` and `side` by `pivot` from the left.
void divide(Block pivot, global Block upper, global double* side) {
  for (int p = 0; p < N; ++p) {
    double scale = 1 / pivot[p][p];
    for (int j = 0; j < N; ++j) {
      pivot[p][j] *= scale;
      upper[p][j] *= scale;
    }
    side[p] *= scale;
    for (int i = 0; i < N; ++i) {
      if (i == p)
        continue;
      double factor = pivot[i][p];
      for (int j = 0; j < N; ++j) {
        pivot[i][j] -= factor * pivot[p][j];
        upper[i][j] -= factor * upper[p][j];
      }
      side[i] -= factor * side[p];
    }
  }
}

kernel void run(global double* solutions, global const Block* matrices, global const double* sides,
                global Block* slabs, int lines) {
  global Block* upper = slabs + get_global_id(0) * CELLS;
  for (int line = get_global_id(0) * lines; line < (get_global_id(0) + 1) * lines; ++line) {
    global double* x = solutions + line * CELLS * N;
    for (int cell = 0; cell < CELLS; ++cell) {
      global const Block* row = matrices + (line * CELLS + cell) * 3;
      Block pivot;
      for (int i = 0; i < N; ++i) {
        x[cell * N + i] = sides[(line * CELLS + cell) * N + i];
        for (int j = 0; j < N; ++j) {
          pivot[i][j] = row[1][i][j] + (i == j ? 3 * N : 0);
          upper[cell][i][j] = row[2][i][j];
        }
      }
      if (cell > 0)
        for (int i = 0; i < N; ++i)
          for (int k = 0; k < N; ++k) {
            x[cell * N + i] -= row[0][i][k] * x[(cell - 1) * N + k];
            for (int j = 0; j < N; ++j)
              pivot[i][j] -= row[0][i][k] * upper[cell - 1][k][j];
          }
      divide(pivot, upper[cell], x + cell * N);
    }
    for (int cell = CELLS - 2; cell >= 0; --cell)
      for (int i = 0; i < N; ++i)
        for (int k = 0; k < N; ++k)
          x[cell * N + i] -= upper[cell][i][k] * x[(cell + 1) * N + k];
  }
}
