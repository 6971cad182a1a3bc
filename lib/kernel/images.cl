// Reads and writes images of every type. `dimensions` is a constant once a function is inlined.
// Coordinates are x, y, z and layer, with a constant 0 for those that the image lacks.
//
// No coordinate reaches memory outside the image. Where the result is undefined, a read gives the
// border colour or the nearest pixel, and a write does nothing.
#include "abi/primitives.h"
#include "kernel/pixels.h"

HELPER int clampToEdge(int index, int size) {
  return max(min(index, size - 1), 0);
}

HELPER bool isInside(Image image, uint dimensions, int3 at) {
  const int3 fits = as_uint3(at) < (uint3)(image->width, image->height, image->depth);
  return fits.x && (dimensions < 2 || fits.y) && (dimensions < 3 || fits.z);
}

/// Applies an addressing mode to an index that the repeating modes leave at most one pixel out.
HELPER int applyAddressing(uint mode, int index, int size) {
  if (mode == SamplerAddressRepeat)
    index += index < 0 ? size : index >= size ? -size : 0;
  return mode == SamplerAddressClamp ? index : clampToEdge(index, size);
}

/// The bits of the pixel that an addressing mode finds for these indices, or of the border.
HELPER uint4 fetch(Image image, uint dimensions, uint mode, int4 indices) {
  const int3 at = (int3)(applyAddressing(mode, indices.x, image->width),
                         dimensions < 2 ? 0 : applyAddressing(mode, indices.y, image->height),
                         dimensions < 3 ? clampToEdge(indices.w, image->layers)
                                        : applyAddressing(mode, indices.z, image->depth));
  const bool isBorder = !isInside(image, dimensions, at) && mode == SamplerAddressClamp;
  return isBorder ? 0 : loadBits(image, at);
}

/// Without a mode, a mask keeps neighbouring reads contiguous where clamping would not.
HELPER uint modeForIntegers(uint sampler) {
  return (sampler & SamplerAddressMask) == SamplerAddressClampToEdge ? SamplerAddressClampToEdge
                                                                     : SamplerAddressClamp;
}

/// Converts coordinates to pixels, small enough for an int.
HELPER float3 toPixels(Image image, uint sampler, float3 position) {
  const uint mode = sampler & SamplerAddressMask;
  if (mode == SamplerAddressRepeat)
    position -= floor(position);
  else if (mode == SamplerAddressMirroredRepeat)
    position = fabs(position - 2 * rint(0.5f * position));
  if (sampler & SamplerNormalized)
    position *= convert_float3((int3)(image->width, image->height, image->depth));
  return clamp(position, -1.0f, 0x1p30f);
}

HELPER int layerAt(float4 coordinates) {
  return convert_int_sat_rte(coordinates.w);
}

HELPER uint4 fetchNearest(Image image, uint dimensions, uint sampler, float4 coordinates) {
  const int3 indices = convert_int3_rtn(toPixels(image, sampler, coordinates.xyz));
  return fetch(image, dimensions, sampler & SamplerAddressMask,
               (int4)(indices, layerAt(coordinates)));
}

HELPER float4 interpolate(Image image, uint dimensions, uint sampler, float4 coordinates) {
  const float3 position = toPixels(image, sampler, coordinates.xyz) - 0.5f;
  const int3 first = convert_int3_rtn(position);
  const float3 fraction = position - floor(position);
  const int layer = layerAt(coordinates);
  float4 sum = 0;
#pragma nounroll
  for (int corner = 0; corner < 1 << dimensions; ++corner) {
    const int3 step = (int3)corner >> (int3)(0, 1, 2) & 1;
    const float3 weights = step != 0 ? fraction : 1 - fraction;
    const float weight =
        weights.x * (dimensions < 2 ? 1 : weights.y) * (dimensions < 3 ? 1 : weights.z);
    const uint4 bits =
        fetch(image, dimensions, sampler & SamplerAddressMask, (int4)(first + step, layer));
    sum = mad((float4)weight, decodeFloats(image, bits), sum);
  }
  return sum;
}

HELPER float4 floatColor(Image image, float4 channels) {
  return (float4)(reorder(image, channels).xyz, hasAlpha(image) ? channels.w : 1);
}

HELPER int4 integerColor(Image image, uint4 bits) {
  const int4 channels = decodeIntegers(image, bits);
  return (int4)(channels.xyz, hasAlpha(image) ? channels.w : 1);
}

EXPORT float4 readImageFloat(Image image, uint dimensions, uint sampler, int4 coordinates) {
  const uint4 bits = fetch(image, dimensions, modeForIntegers(sampler), coordinates);
  return floatColor(image, decodeFloats(image, bits));
}

EXPORT float4 readImageFloat(Image image, uint dimensions, uint sampler, float4 coordinates) {
  if (sampler & SamplerFilterLinear)
    return floatColor(image, interpolate(image, dimensions, sampler, coordinates));
  const uint4 bits = fetchNearest(image, dimensions, sampler, coordinates);
  return floatColor(image, decodeFloats(image, bits));
}

EXPORT int4 readImageInteger(Image image, uint dimensions, uint sampler, int4 coordinates) {
  return integerColor(image, fetch(image, dimensions, modeForIntegers(sampler), coordinates));
}

EXPORT int4 readImageInteger(Image image, uint dimensions, uint sampler, float4 coordinates) {
  return integerColor(image, fetchNearest(image, dimensions, sampler, coordinates));
}

HELPER void put(Image image, uint dimensions, int4 coordinates, uint4 bits) {
  const int slice = dimensions < 3 ? clampToEdge(coordinates.w, image->layers) : coordinates.z;
  const int3 at = (int3)(coordinates.xy, slice);
  if (isInside(image, dimensions, at))
    storeBits(image, at, bits);
}

EXPORT void writeImage(Image image, uint dimensions, int4 coordinates, float4 color) {
  put(image, dimensions, coordinates, encodeFloats(image, reorder(image, color)));
}

EXPORT void writeImage(Image image, uint dimensions, int4 coordinates, int4 color) {
  put(image, dimensions, coordinates, encodeIntegers(image, color));
}

// Intel's block functions see a row as bytes, of which each lane has four.

HELPER int blockColumn(int2 start) {
  return start.x + 4 * (int)__lw_sub_group_lane();
}

EXPORT uint readImageBlock(Image image, int2 start, int row) {
  const global uchar* bytes =
      rowAddress(image, (int3)(0, clampToEdge(start.y + row, image->height), 0));
  const int rowBytes = image->width * image->pixelBytes;
  if (RARE(rowBytes < 4))
    return bytes[0];
  return as_uint(vload4(0, bytes + clampToEdge(blockColumn(start), rowBytes - 3)));
}

EXPORT void writeImageBlock(Image image, int2 start, int row, uint value) {
  const int3 at = (int3)(blockColumn(start), start.y + row, 0);
  const int rowBytes = image->width * image->pixelBytes;
  if (at.x >= 0 && at.x <= rowBytes - 4 && (uint)at.y < (uint)image->height)
    vstore4(as_uchar4(value), 0, rowAddress(image, at) + at.x);
}

EXPORT int get_image_width(Image image) {
  return image->width;
}

EXPORT int get_image_height(Image image) {
  return image->height;
}

EXPORT int get_image_depth(Image image) {
  return image->depth;
}

EXPORT size_t get_image_array_size(Image image) {
  return image->layers;
}

EXPORT int get_image_channel_data_type(Image image) {
  return image->channelType;
}

EXPORT int get_image_channel_order(Image image) {
  return image->channelOrder;
}
