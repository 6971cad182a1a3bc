// A step of a bitonic sort whose pairs lie within one vector.
//: range 1048576
//: out int 1048576
//: in int 1048576
//: value uint 2
//: value uint 64
kernel void run(global int* out, global const int* in, uint distance, uint block) {
  uint own = get_global_id(0), other = own ^ distance;
  if (other > own) {
    int a = in[own], b = in[other];
    bool swaps = (a > b) == ((own & block) == 0);
    out[own] = swaps ? b : a;
    out[other] = swaps ? a : b;
  }
}
