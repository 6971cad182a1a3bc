// All-pairs gravity in float4.
//: range 4096 group 128
//: out float 16384
//: in float 16384
//: value int 4096
kernel void run(global float4* accelerations, global const float4* bodies, int n) {
  int i = get_global_id(0);
  float4 own = bodies[i], total = 0;
  for (int j = 0; j < n; ++j) {
    float4 other = bodies[j], d = other - own;
    float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
    total.xyz += d.xyz * (other.w * inverse * inverse * inverse);
  }
  accelerations[i] = total;
}
