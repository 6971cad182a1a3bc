// Looks keys up in a sorted table.
//: range 262144 group 64
//: out int 262144
//: in uint 262144
//: in uint 262144
kernel void prepare(global int* out, global uint* table, global const uint* keys) {
  uint i = get_global_id(0);
  table[i] = i << 14 | table[i] >> 18;
}

kernel void run(global int* out, global const uint* table, global const uint* keys) {
  uint key = keys[get_global_id(0)];
  int low = 0, high = get_global_size(0);
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  out[get_global_id(0)] = low;
}
