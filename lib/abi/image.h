// How images and samplers reach a kernel. This header is both C++ and OpenCL C.
#pragma once

#ifdef __cplusplus
#include <CL/cl.h>

#include <array>
#include <cstdint>

namespace lanewise::abi {
#define LW_GLOBAL
#else
#define LW_GLOBAL global
typedef int int32_t;
typedef uint uint32_t;
typedef ulong uint64_t;
#endif

/// What an image argument points to. It must not change while a kernel runs.
struct ImageDescriptor {
  /// The first pixel.
  LW_GLOBAL unsigned char* data;
  /// Bytes between rows. Unused by 1-D images and their arrays.
  uint64_t rowPitch;
  /// Bytes between the slices of a 3-D image, or between the layers of a 1-D or 2-D array.
  uint64_t slicePitch;
  /// In pixels. A dimension that the image lacks is 1.
  int32_t width, height, depth;
  /// 1 unless the image is an array.
  int32_t layers;
  /// As in cl_image_format.
  uint32_t channelOrder, channelType;
  uint32_t pixelBytes;
};

/// A sampler argument is a pointer-sized integer that holds these bits. They have the values of
/// OpenCL C's CLK_ constants.
enum SamplerBits {
  SamplerNormalized = 0x1,
  SamplerAddressNone = 0x0,
  SamplerAddressClampToEdge = 0x2,
  SamplerAddressClamp = 0x4,
  SamplerAddressRepeat = 0x6,
  SamplerAddressMirroredRepeat = 0x8,
  SamplerAddressMask = 0xe,
  SamplerFilterNearest = 0x10,
  SamplerFilterLinear = 0x20
};

#undef LW_GLOBAL

#ifdef __cplusplus

/// The value of a sampler argument. The modes must be valid.
constexpr uint64_t samplerBits(bool normalized, cl_addressing_mode addressing,
                               cl_filter_mode filter) {
  // The API numbers the addressing modes in the same order as the language.
  return (normalized ? SamplerNormalized : 0) | (addressing - CL_ADDRESS_NONE) << 1 |
         (filter == CL_FILTER_LINEAR ? SamplerFilterLinear : SamplerFilterNearest);
}

/// The formats that kernels can read and write, in every image type and with every access. The
/// exception is CL_DEPTH, which is only for 2-D images and their arrays.
inline constexpr auto imageFormats = [] {
  std::array<cl_image_format, 39> formats{
      {{CL_BGRA, CL_UNORM_INT8}, {CL_DEPTH, CL_UNORM_INT16}, {CL_DEPTH, CL_FLOAT}}};
  size_t count = 3;
  for (const cl_channel_order order : {CL_RGBA, CL_RG, CL_R})
    for (const cl_channel_type type :
         {CL_UNORM_INT8, CL_UNORM_INT16, CL_SNORM_INT8, CL_SNORM_INT16, CL_SIGNED_INT8,
          CL_SIGNED_INT16, CL_SIGNED_INT32, CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32,
          CL_HALF_FLOAT, CL_FLOAT})
      formats[count++] = {order, type};
  return formats;
}();

} // namespace lanewise::abi
#endif
