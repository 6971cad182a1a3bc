// Moves pixels between an image's memory and four channels.
//
// The format is the same for every work-item, so each function branches on it. In memory order a
// pixel is up to four 32-bit words, here called its bits. The bits that it lacks are zero.
#pragma once

#include "abi/image.h"
#include "kernel/library.h"

typedef constant struct ImageDescriptor* Image;

/// `at` is a column, a row, and a slice or a layer.
HELPER global uchar* rowAddress(Image image, int3 at) {
  return image->data + ((uint)at.y * image->rowPitch + (uint)at.z * image->slicePitch);
}

HELPER uint4 loadBits(Image image, int3 at) {
  const global uchar* row = rowAddress(image, at);
  switch (image->pixelBytes) {
  case 1:
    return (uint4)(row[at.x], 0, 0, 0);
  case 2:
    return (uint4)(((const global ushort*)row)[at.x], 0, 0, 0);
  case 4:
    return (uint4)(((const global uint*)row)[at.x], 0, 0, 0);
  case 8:
    return (uint4)(vload2(at.x, (const global uint*)row), 0, 0);
  default:
    return vload4(at.x, (const global uint*)row);
  }
}

HELPER void storeBits(Image image, int3 at, uint4 bits) {
  global uchar* row = rowAddress(image, at);
  switch (image->pixelBytes) {
  case 1:
    row[at.x] = bits.x;
    break;
  case 2:
    ((global ushort*)row)[at.x] = bits.x;
    break;
  case 4:
    ((global uint*)row)[at.x] = bits.x;
    break;
  case 8:
    vstore2(bits.xy, at.x, (global uint*)row);
    break;
  default:
    vstore4(bits, at.x, (global uint*)row);
  }
}

HELPER int4 unsignedBytes(uint4 bits) {
  return as_int4(bits.xxxx >> (uint4)(0, 8, 16, 24) & 0xff);
}

HELPER int4 signedBytes(uint4 bits) {
  return as_int4(bits.xxxx << (uint4)(24, 16, 8, 0)) >> 24;
}

HELPER int4 unsignedShorts(uint4 bits) {
  return as_int4(bits.xxyy >> (uint4)(0, 16, 0, 16) & 0xffff);
}

HELPER int4 signedShorts(uint4 bits) {
  return as_int4(bits.xxyy << (uint4)(16, 0, 16, 0)) >> 16;
}

HELPER uint4 packBytes(int4 channels) {
  const uint4 bytes = as_uint4(channels & 0xff);
  return (uint4)(bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24, 0, 0, 0);
}

HELPER uint4 packShorts(int4 channels) {
  const uint4 shorts = as_uint4(channels & 0xffff);
  return (uint4)(shorts.x | shorts.y << 16, shorts.z | shorts.w << 16, 0, 0);
}

HELPER float4 signedFraction(int4 channels, float largest) {
  return max(convert_float4(channels) * (1 / largest), -1.0f);
}

HELPER float4 decodeFloats(Image image, uint4 bits) {
  switch (image->channelType) {
  case CLK_UNORM_INT8:
    return convert_float4(unsignedBytes(bits)) * (1.0f / UCHAR_MAX);
  case CLK_UNORM_INT16:
    return convert_float4(unsignedShorts(bits)) * (1.0f / USHRT_MAX);
  case CLK_SNORM_INT8:
    return signedFraction(signedBytes(bits), CHAR_MAX);
  case CLK_SNORM_INT16:
    return signedFraction(signedShorts(bits), SHRT_MAX);
  case CLK_HALF_FLOAT:
    return convert_float4(as_half4(convert_ushort4(unsignedShorts(bits))));
  default:
    return as_float4(bits);
  }
}

// Integers go by the format's signedness, since SPIR-V doesn't always tell the kernel's.

HELPER int4 decodeIntegers(Image image, uint4 bits) {
  switch (image->channelType) {
  case CLK_UNSIGNED_INT8:
    return unsignedBytes(bits);
  case CLK_UNSIGNED_INT16:
    return unsignedShorts(bits);
  case CLK_SIGNED_INT8:
    return signedBytes(bits);
  case CLK_SIGNED_INT16:
    return signedShorts(bits);
  default:
    return as_int4(bits);
  }
}

HELPER uint4 encodeFloats(Image image, float4 channels) {
  switch (image->channelType) {
  case CLK_UNORM_INT8:
    return packBytes(convert_int4(convert_uchar4_sat_rte(channels * UCHAR_MAX)));
  case CLK_UNORM_INT16:
    return packShorts(convert_int4(convert_ushort4_sat_rte(channels * USHRT_MAX)));
  case CLK_SNORM_INT8:
    return packBytes(convert_int4(convert_char4_sat_rte(channels * CHAR_MAX)));
  case CLK_SNORM_INT16:
    return packShorts(convert_int4(convert_short4_sat_rte(channels * SHRT_MAX)));
  case CLK_HALF_FLOAT:
    return packShorts(convert_int4(as_ushort4(convert_half4(channels))));
  default:
    return as_uint4(channels);
  }
}

HELPER uint4 encodeIntegers(Image image, int4 channels) {
  switch (image->channelType) {
  case CLK_UNSIGNED_INT8:
    return packBytes(as_int4(min(as_uint4(channels), (uint)UCHAR_MAX)));
  case CLK_UNSIGNED_INT16:
    return packShorts(as_int4(min(as_uint4(channels), (uint)USHRT_MAX)));
  case CLK_SIGNED_INT8:
    return packBytes(clamp(channels, CHAR_MIN, CHAR_MAX));
  case CLK_SIGNED_INT16:
    return packShorts(clamp(channels, SHRT_MIN, SHRT_MAX));
  default:
    return as_uint4(channels);
  }
}

HELPER bool hasAlpha(Image image) {
  return image->channelOrder == CLK_RGBA || image->channelOrder == CLK_BGRA;
}

/// Changes memory order to red, green, blue and alpha, or back.
HELPER float4 reorder(Image image, float4 channels) {
  return image->channelOrder == CLK_BGRA ? channels.zyxw : channels;
}
