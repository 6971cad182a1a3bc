// Each work-item sorts 32 numbers through a heap in a private array.
//: range 8192
//: out uint 262144
//: in uint 262144
kernel void run(global uint* out, global const uint* in) {
  uint heap[32];
  size_t first = get_global_id(0) * 32;
  for (int size = 0; size < 32; ++size) {
    uint value = in[first + size];
    int at = size;
    for (; at > 0 && heap[(at - 1) / 2] < value; at = (at - 1) / 2)
      heap[at] = heap[(at - 1) / 2];
    heap[at] = value;
  }
  for (int size = 31; size >= 0; --size) {
    out[first + size] = heap[0];
    uint value = heap[size];
    int at = 0;
    for (int child = 1; child < size; at = child, child = 2 * at + 1) {
      if (child + 1 < size && heap[child + 1] > heap[child])
        ++child;
      if (heap[child] <= value)
        break;
      heap[at] = heap[child];
    }
    heap[at] = value;
  }
}
