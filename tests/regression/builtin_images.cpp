// Reading, sampling and writing images in kernels.
#include "abi/image.h"
#include "support/harness.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

using namespace lanewise::test;

namespace {

constexpr int width = 5, height = 3, depth = 2;

Memory createImage(cl_mem_object_type type, cl_image_format format, void* pixels = nullptr) {
  cl_image_desc description{type, width, height, depth, depth};
  cl_int status = CL_SUCCESS;
  Memory image(clCreateImage(context(), pixels ? CL_MEM_USE_HOST_PTR : 0, &format, &description,
                             pixels, &status));
  check(status);
  return image;
}

/// What a channel holds after this value was written to it, and how closely.
std::pair<double, double> stored(cl_channel_type type, double value) {
  const auto normalized = [&](double lowest, double largest) {
    return std::pair(std::rint(std::clamp(value, lowest, 1.0) * largest) / largest, 1e-7);
  };
  switch (type) {
  case CL_UNORM_INT8:
    return normalized(0, UCHAR_MAX);
  case CL_UNORM_INT16:
    return normalized(0, USHRT_MAX);
  case CL_SNORM_INT8:
    return normalized(-1, SCHAR_MAX);
  case CL_SNORM_INT16:
    return normalized(-1, SHRT_MAX);
  case CL_SIGNED_INT8:
    return {std::clamp<double>(value, SCHAR_MIN, SCHAR_MAX), 0};
  case CL_SIGNED_INT16:
    return {std::clamp<double>(value, SHRT_MIN, SHRT_MAX), 0};
  case CL_UNSIGNED_INT8:
    return {std::min<double>(value, UCHAR_MAX), 0};
  case CL_UNSIGNED_INT16:
    return {std::min<double>(value, USHRT_MAX), 0};
  default:
    return {value, 0};
  }
}

TEST(Images, KeepWhatIsWrittenInEveryFormat) {
  const Program program = build(R"(
    #define ROUND_TRIP(suffix, T)                                                       \
      kernel void test_##suffix(global float4* colors, read_write image2d_t image) {    \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                           \
        colors += at.y * get_image_width(image) + at.x;                                 \
        write_image##suffix(image, at, convert_##T(*colors));                           \
        work_group_barrier(CLK_IMAGE_MEM_FENCE);                                        \
        *colors = convert_float4(read_image##suffix(image, at));                        \
      }
    ROUND_TRIP(f, float4) ROUND_TRIP(i, int4) ROUND_TRIP(ui, uint4))",
                                "-cl-std=CL3.0");
  for (const cl_image_format& format : lanewise::abi::imageFormats) {
    const auto [order, type] = format;
    const bool isSigned = type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32;
    const bool isUnsigned = type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32;
    std::vector<float> written;
    for (int n = -30; n < 30; ++n)
      written.push_back(isSigned ? 3 * n * n * n : isUnsigned ? n * n * n * n : n * 0.046875f);
    std::vector<float> read = written;
    const Memory image = createImage(CL_MEM_OBJECT_IMAGE2D, format);
    run(program,
        isSigned     ? "test_i"
        : isUnsigned ? "test_ui"
                     : "test_f",
        {{width, height}, {width, height}}, read, image.get());
    const size_t channels = order == CL_RG ? 2 : order == CL_RGBA || order == CL_BGRA ? 4 : 1;
    for (size_t index = 0; index < read.size(); ++index) {
      const auto [value, tolerance] = stored(type, written[index]);
      ASSERT_NEAR(read[index], index % 4 < channels ? value : index % 4 == 3, tolerance)
          << std::hex << "order " << order << ", type " << type << ", element " << index;
    }
  }
}

TEST(Images, AreFilledWithWhatAKernelWouldWrite) {
  const Program program = build(
      "kernel void k(write_only image2d_t i, float4 c) { write_imagef(i, (int2)(1, 0), c); }");
  for (const auto& [type, largest] : {std::pair<cl_channel_type, int>{CL_SNORM_INT8, SCHAR_MAX},
                                      {CL_UNORM_INT8, UCHAR_MAX},
                                      {CL_SNORM_INT16, SHRT_MAX},
                                      {CL_UNORM_INT16, USHRT_MAX}}) {
    std::vector<uint8_t> pixels(width * height * 8);
    const Memory image = createImage(CL_MEM_OBJECT_IMAGE2D, {CL_RGBA, type}, pixels.data());
    const size_t bytes = largest > UCHAR_MAX ? 8 : 4;
    for (int step = 0; step < 120; step += 4) {
      cl_float4 ties{};
      for (int channel = 0; channel < 4; ++channel)
        ties.s[channel] = (step + channel + 0.5F) / largest;
      const size_t origin[3] = {}, region[] = {1, 1, 1};
      check(clEnqueueFillImage(queue(), image.get(), &ties, origin, region, 0, nullptr, nullptr));
      run(program, "k", {{1}}, image.get(), ties);
      EXPECT_TRUE(std::equal(&pixels[0], &pixels[bytes], &pixels[bytes]))
          << largest << " at " << step;
    }
  }
}

TEST(Images, PutBlueFirstInBgra) {
  const Program program = build(R"(
    kernel void test(write_only image2d_t image) {
      write_imagef(image, (int2)(0, 0), (float4)(1, 2, 3, 4) / 255);
    })");
  std::vector<uint32_t> pixels(width * height);
  const Memory image = createImage(CL_MEM_OBJECT_IMAGE2D, {CL_BGRA, CL_UNORM_INT8}, pixels.data());
  run(program, "test", {{1}}, image.get());
  EXPECT_EQ(pixels[0], 0x04010203u);
}

TEST(Images, MoveInBlocksAndInHalf) {
  const Program program = build(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void test(image2d_t in, write_only image2d_t out) {
      uint2 rows = intel_sub_group_block_read2(in, (int2)(8, 0));
      intel_sub_group_block_write2(out, (int2)(0, 1), rows);
      int2 at = (int2)(get_global_id(0), 0);
      write_imageh(out, at, -read_imageh(in, at));
    })");
  std::vector<float> source(width * height), target(source);
  std::iota(source.begin(), source.end(), 1);
  const Memory in = createImage(CL_MEM_OBJECT_IMAGE2D, {CL_R, CL_FLOAT}, source.data());
  const Memory out = createImage(CL_MEM_OBJECT_IMAGE2D, {CL_R, CL_FLOAT}, target.data());
  run(program, "test", {{8}, {8}}, in.get(), out.get());
  EXPECT_EQ(target, (std::vector<float>{-1, -2, -3, -4, -5, 3, 4, 5, 5, 5, 8, 9, 10, 10, 10}));
}

/// The pixel that an index stands for, or -1 for the border.
int address(cl_addressing_mode mode, int index, int size) {
  const int folded = (index % (2 * size) + 2 * size) % (2 * size);
  switch (mode) {
  case CL_ADDRESS_REPEAT:
    return folded % size;
  case CL_ADDRESS_MIRRORED_REPEAT:
    return folded < size ? folded : 2 * size - 1 - folded;
  case CL_ADDRESS_CLAMP:
    return index < size ? std::max(index, -1) : -1;
  default:
    return std::clamp(index, 0, size - 1);
  }
}

double sample(const std::vector<float>& pixels, cl_addressing_mode mode, bool isLinear,
              const float* coordinates) {
  const int sizes[] = {width, height, depth};
  double sum = 0;
  for (int corner = 0; corner < (isLinear ? 8 : 1); ++corner) {
    double weight = 1;
    int offset = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const double position = coordinates[axis] * sizes[axis] - (isLinear ? 0.5 : 0);
      const int index = int(std::floor(position)) + (corner >> axis & 1);
      const int pixel = address(mode, index, sizes[axis]);
      weight *= pixel < 0 ? 0 : isLinear ? 1 - std::abs(position - index) : 1;
      offset = offset * sizes[axis] + std::max(pixel, 0);
    }
    sum += weight * pixels[offset];
  }
  return sum;
}

TEST(Images, SampleWithEveryAddressingModeAndFilter) {
  const Program program = build(R"(
    kernel void test(global float* out, global float4* at, image3d_t image, sampler_t sampler) {
      out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
    })");
  std::vector<float> pixels, coordinates, results(100);
  for (int n = 0; n < width * height * depth; ++n)
    pixels.push_back(n * n % 17 + 1);
  for (size_t n = 0; n < 4 * results.size(); ++n)
    coordinates.push_back(0.5f + std::sin(n * n + 1) * (n < 200 ? 0.7f : 3));
  const Memory image = createImage(CL_MEM_OBJECT_IMAGE3D, {CL_R, CL_FLOAT}, pixels.data());
  for (const cl_addressing_mode mode : {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                        CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
    for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
      const Owned<cl_sampler, clReleaseSampler> sampler(
          clCreateSampler(context(), CL_TRUE, mode, filter, nullptr));
      run(program, "test", {{results.size()}}, results, coordinates, image.get(), sampler.get());
      for (size_t n = 0; n < results.size(); ++n)
        ASSERT_NEAR(results[n],
                    sample(pixels, mode, filter == CL_FILTER_LINEAR, &coordinates[4 * n]), 1e-4)
            << std::hex << "mode " << mode << ", filter " << filter << ", sample " << n;
    }
  }
}

TEST(Images, WildCoordinatesStayInsideTheImage) {
  const Program program = build(R"(
    kernel void test(global float* out, global float* wild, image2d_array_t in,
                     write_only image2d_array_t same) {
      const sampler_t none = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;
      const sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
      float4 at = wild[get_global_id(0)];
      int4 far = convert_int4_sat(at) | 64;
      out[get_global_id(0)] =
          read_imagef(in, none, at).x + read_imagef(in, repeat, at).x + read_imagef(in, far).x;
      write_imagef(same, far, 7);
    })");
  const std::vector<float> wild = {NAN, INFINITY, -INFINITY, 1e30f, -1e30f, 2e9f, -3, 100};
  std::vector<float> results(wild.size());
  const std::vector<float> ones(width * height * depth, 1);
  std::vector<float> source = ones, target = ones;
  const Memory in = createImage(CL_MEM_OBJECT_IMAGE2D_ARRAY, {CL_R, CL_FLOAT}, source.data());
  const Memory out = createImage(CL_MEM_OBJECT_IMAGE2D_ARRAY, {CL_R, CL_FLOAT}, target.data());
  run(program, "test", {{wild.size()}}, results, wild, in.get(), out.get());
  EXPECT_EQ(results, std::vector<float>(wild.size(), 2));
  EXPECT_EQ(target, ones);
}

} // namespace
