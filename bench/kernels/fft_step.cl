// One radix-2 pass over float2.
//: range 524288 group 256
//: out float 2097152
//: in float 2097152
//: value uint 1024
kernel void run(global float2* out, global const float2* in, uint span) {
  uint i = get_global_id(0), k = i & (span - 1);
  float2 a = in[i], b = in[i + get_global_size(0)];
  float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
  b = (float2)(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
  uint j = 2 * i - k;
  out[j] = a + b;
  out[j + span] = a - b;
}
