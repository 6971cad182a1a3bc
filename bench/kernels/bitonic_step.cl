// One compare-and-swap step of a bitonic sort.
//: range 2097152
//: out uint 2097152
//: in uint 2097152
//: value uint 256
//: value uint 4096
kernel void run(global uint* out, global const uint* in, uint distance, uint block) {
  uint i = get_global_id(0), partner = i ^ distance;
  if (partner > i) {
    uint a = in[i], b = in[partner];
    bool swap = (i & block) == 0 ? a > b : a < b;
    out[i] = swap ? b : a;
    out[partner] = swap ? a : b;
  }
}
