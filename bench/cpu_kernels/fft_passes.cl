// Each of a few work-items transforms lines of complex structs, between two halves of its own slab.
//: range 16 group 1
//: out double 1048576
//: in double 1048576
//: in double 16384
//: in double 256
//: value int 128
#define N 256
typedef struct {
  double re, im;
} Complex;

Complex add(Complex a, Complex b) {
  return (Complex){a.re + b.re, a.im + b.im};
}

Complex subtract(Complex a, Complex b) {
  return (Complex){a.re - b.re, a.im - b.im};
}

Complex multiply(Complex a, Complex b) {
  return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

kernel void prepare(global Complex* out, global const Complex* in, global Complex* slabs,
                    global Complex* roots, int lines) {
  for (int k = get_global_id(0); k < N / 2; k += get_global_size(0))
    roots[k] = (Complex){cospi(2.0 * k / N), -sinpi(2.0 * k / N)};
}

kernel void run(global Complex* out, global const Complex* in, global Complex* slabs,
                global const Complex* roots, int lines) {
  int id = get_global_id(0);
  for (int line = id * lines; line < (id + 1) * lines; ++line) {
    global Complex *from = slabs + id * 2 * N, *to = from + N;
    for (int i = 0; i < N; ++i)
      from[i] = in[line * N + i];
    for (int span = 1; span < N; span *= 2) {
      for (int first = 0; first < N / 2; first += span) {
        Complex root = roots[first];
        for (int i = first; i < first + span; ++i) {
          Complex a = from[i], b = from[i + N / 2];
          to[first + i] = add(a, b);
          to[first + i + span] = multiply(subtract(a, b), root);
        }
      }
      global Complex* filled = to;
      to = from;
      from = filled;
    }
    for (int i = 0; i < N; ++i)
      out[line * N + i] = from[i];
  }
}
