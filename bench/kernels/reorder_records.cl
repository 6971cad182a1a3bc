// Copies structs of 24 bytes into another order, as after a sort of their keys.
//: range 262144
//: out uint 1572864
//: in uint 1572864
//: in uint 262144
typedef struct {
  uint key;
  uint fields[5];
} Record;

kernel void run(global Record* out, global const Record* in, global const uint* moves) {
  size_t i = get_global_id(0);
  out[i] = in[i ^ moves[i] % 256];
}
