// Looks each byte up in a table.
//: range 4194304
//: out uchar 4194304
//: in uchar 4194304
//: in uchar 256
kernel void run(global uchar* out, global const uchar* in, constant uchar* table) {
  out[get_global_id(0)] = table[in[get_global_id(0)]];
}
