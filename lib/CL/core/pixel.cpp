#include "CL/core/pixel.h"

#include "CL/core/device.h"
#include "abi/features.h"
#include "abi/image.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace lanewise::core {
namespace {

/// 0 for packed and unknown types.
size_t channelBytes(cl_channel_type type) {
  switch (type) {
  case CL_SNORM_INT8:
  case CL_UNORM_INT8:
  case CL_SIGNED_INT8:
  case CL_UNSIGNED_INT8:
    return 1;
  case CL_SNORM_INT16:
  case CL_UNORM_INT16:
  case CL_SIGNED_INT16:
  case CL_UNSIGNED_INT16:
  case CL_HALF_FLOAT:
    return 2;
  case CL_SIGNED_INT32:
  case CL_UNSIGNED_INT32:
  case CL_FLOAT:
    return 4;
  default:
    return 0;
  }
}

/// To the nearest multiple of `unit`, ties to even, whatever rounding mode the caller has set.
double roundTo(double value, double unit) {
  return value - std::remainder(value, unit);
}

/// As write_imagef() does: the product is a float, which is then rounded to an integer.
int32_t normalize(float value, float lowest, float scale) {
  const double exact = double{std::isnan(value) ? 0 : std::clamp(value, lowest, 1.0F)} * scale;
  int exponent = 0;
  std::frexp(exact, &exponent);
  const double lastPlace = std::ldexp(1, exponent - std::numeric_limits<float>::digits);
  return static_cast<int32_t>(roundTo(roundTo(exact, lastPlace), 1));
}

/// `bits` holds a float, an int or a uint, as the type demands. So do the result's low bytes.
uint32_t encodeChannel(cl_channel_type type, uint32_t bits) {
  const auto real = std::bit_cast<float>(bits);
  switch (type) {
  case CL_UNORM_INT8:
    return normalize(real, 0, UINT8_MAX);
  case CL_UNORM_INT16:
    return normalize(real, 0, UINT16_MAX);
  case CL_SNORM_INT8:
    return normalize(real, -1, INT8_MAX);
  case CL_SNORM_INT16:
    return normalize(real, -1, INT16_MAX);
  case CL_SIGNED_INT8:
    return std::clamp<int32_t>(bits, INT8_MIN, INT8_MAX);
  case CL_SIGNED_INT16:
    return std::clamp<int32_t>(bits, INT16_MIN, INT16_MAX);
  case CL_UNSIGNED_INT8:
    return std::min<uint32_t>(bits, UINT8_MAX);
  case CL_UNSIGNED_INT16:
    return std::min<uint32_t>(bits, UINT16_MAX);
  case CL_HALF_FLOAT:
    return cl_half_from_float(real, CL_HALF_RTE);
  default:
    return bits;
  }
}

} // namespace

size_t pixelBytes(const cl_image_format& format) {
  const cl_channel_type type = format.image_channel_data_type;
  const size_t channel = channelBytes(type);
  switch (format.image_channel_order) {
  case CL_R:
  case CL_A:
  case CL_INTENSITY:
  case CL_LUMINANCE:
  case CL_DEPTH:
    return channel;
  case CL_RG:
  case CL_RA:
  case CL_Rx:
    return 2 * channel;
  case CL_RGx:
  case CL_sRGB:
    return 3 * channel;
  case CL_RGB:
  case CL_RGBx:
    if (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555)
      return 2;
    return type == CL_UNORM_INT_101010 ? 4 : 0;
  case CL_RGBA:
    return type == CL_UNORM_INT_101010_2 ? 4 : 4 * channel;
  case CL_BGRA:
  case CL_ARGB:
  case CL_ABGR:
  case CL_sRGBA:
  case CL_sBGRA:
  case CL_sRGBx:
    return 4 * channel;
  default:
    return 0;
  }
}

std::vector<cl_image_format> supportedFormats(cl_mem_object_type type) {
  if (!imagesSupported())
    return {};
  const bool withDepth = (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY) &&
                         abi::deviceFeatures().has("cl_khr_depth_images");
  std::vector<cl_image_format> formats;
  std::ranges::copy_if(abi::imageFormats, std::back_inserter(formats), [&](const auto& format) {
    return withDepth || format.image_channel_order != CL_DEPTH;
  });
  return formats;
}

std::vector<std::byte> encodePixel(const cl_image_format& format, const void* colour) {
  static_assert(std::endian::native == std::endian::little);
  const size_t width = channelBytes(format.image_channel_data_type);
  std::vector<std::byte> pixel(pixelBytes(format));
  // A depth image's colour is a single float, so no more channels are read than there are.
  std::array<uint32_t, 4> channels{};
  std::memcpy(channels.data(), colour, pixel.size() / width * sizeof(uint32_t));
  if (format.image_channel_order == CL_BGRA)
    std::swap(channels[0], channels[2]);
  for (size_t channel = 0; channel * width < pixel.size(); ++channel) {
    const uint32_t bits = encodeChannel(format.image_channel_data_type, channels[channel]);
    std::memcpy(&pixel[channel * width], &bits, width);
  }
  return pixel;
}

} // namespace lanewise::core
