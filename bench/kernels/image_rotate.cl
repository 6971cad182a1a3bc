// Samples an RGBA8 image bilinearly, at an angle.
//: range 768x768 group 16x16
//: out float 2359296
//: image 1024x1024
//: tolerance 0.01
kernel void run(global float4* out, read_only image2d_t image) {
  const sampler_t smooth =
      CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  int x = get_global_id(0), y = get_global_id(1);
  float2 at = (float2)(0.96f * x - 0.28f * y + 200, 0.28f * x + 0.96f * y);
  out[y * get_global_size(0) + x] = read_imagef(image, smooth, at);
}
