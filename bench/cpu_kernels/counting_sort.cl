// Each of a few work-items sorts its own keys by their top bits, with counts in its own slab.
//: range 8 group 1
//: out uint 1048576
//: in uint 1048576
//: in uint 8192
//: value int 131072
#define BUCKETS 1024
kernel void run(global uint* sorted, global const uint* keys, global uint* slabs, int n) {
  int id = get_global_id(0);
  global uint* counts = slabs + id * BUCKETS;
  for (int bucket = 0; bucket < BUCKETS; ++bucket)
    counts[bucket] = 0;
  for (int i = id * n; i < (id + 1) * n; ++i)
    ++counts[keys[i] >> 22];
  for (int bucket = 1; bucket < BUCKETS; ++bucket)
    counts[bucket] += counts[bucket - 1];
  for (int i = (id + 1) * n - 1; i >= id * n; --i)
    sorted[id * n + --counts[keys[i] >> 22]] = keys[i];
}
