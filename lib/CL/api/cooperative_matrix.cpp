// cl_lanewise_cooperative_matrix: the query for the multiply-adds on offer.
#include "CL/api/boundary.h"
#include "CL/api/info.h"
#include "CL/jit/program.h"

#include <CL/cl_lanewise.h>

#include <algorithm>

using namespace lanewise;
using namespace lanewise::api;

namespace {

using Variant = cl_device_cooperative_matrix_variant_lanewise;

struct Product {
  cl_uint a;
  cl_uint b;
  cl_uint sum;
  /// The feature that brings the types, if they are optional.
  std::string_view needs;
};

#define TYPE(name) CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_##name##_LANEWISE
constexpr Product products[] = {
    {TYPE(BF16), TYPE(BF16), TYPE(FP32), abi::bfloat16Extension},
    {TYPE(FP16), TYPE(FP16), TYPE(FP32), "cl_khr_fp16"},
    {TYPE(FP32), TYPE(FP32), TYPE(FP32)},
    {TYPE(BF16), TYPE(BF16), TYPE(BF16), abi::bfloat16Extension},
    {TYPE(FP16), TYPE(FP16), TYPE(FP16), "cl_khr_fp16"},
    {TYPE(SINT8), TYPE(SINT8), TYPE(SINT32)},
    {TYPE(SINT8), TYPE(UINT8), TYPE(SINT32)},
    {TYPE(UINT8), TYPE(SINT8), TYPE(SINT32)},
    {TYPE(UINT8), TYPE(UINT8), TYPE(SINT32)},
    {TYPE(UINT8), TYPE(UINT8), TYPE(UINT32)},
    {TYPE(FP64), TYPE(FP64), TYPE(FP64), "cl_khr_fp64"},
};

bool canSaturate(const Product& product) {
  return product.sum == TYPE(SINT32) || product.sum == TYPE(UINT32);
}
#undef TYPE

/// M, N and K.
using Shape = std::array<cl_uint, 3>;

/// Those that read and write the fewest components for each multiplication come first.
std::vector<Shape> listShapes() {
  constexpr cl_uint sides[] = {8, 16, 24, 32, 40, 48, 56, 64};
  std::vector<Shape> shapes;
  for (const cl_uint m : sides)
    for (const cl_uint n : sides)
      for (const cl_uint k : sides)
        shapes.push_back({m, n, k});
  std::ranges::sort(shapes, {}, [](const Shape& shape) {
    return std::pair(1.0 / shape[0] + 1.0 / shape[1] + 2.0 / shape[2], shape);
  });
  return shapes;
}

std::vector<Variant> listVariants() {
  std::vector<Product> present;
  std::ranges::copy_if(products, std::back_inserter(present), [](const Product& product) {
    return product.needs.empty() || jit::spirvFeatures().has(product.needs);
  });
  std::vector<Variant> variants;
  for (const auto& [m, n, k] : listShapes())
    for (const Product& product : present)
      for (cl_bool saturates = CL_FALSE; saturates <= canSaturate(product); ++saturates)
        variants.push_back({m, n, k, product.a, product.b, product.sum, product.sum, saturates});
  return variants;
}

void checkSubGroupSize(size_t inputSize, const void* input) {
  size_t size = 0;
  require(input && inputSize == sizeof size, CL_INVALID_VALUE, "the input must be one size_t");
  std::memcpy(&size, input, sizeof size);
  require(std::ranges::count(abi::subGroupSizes, size) != 0, CL_INVALID_VALUE,
          "the device has no sub-groups of size ", size);
}

} // namespace

cl_int clGetDeviceCooperativeMatrixInfoLANEWISE(cl_device_id device,
                                                cl_device_cooperative_matrix_info_lanewise query,
                                                size_t inputSize, const void* input, size_t size,
                                                void* value, size_t* sizeOut) {
  return guard(device, [&] {
    core::Device::from(device);
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_DEVICE_COOPERATIVE_MATRIX_SUB_GROUP_VARIANTS_LANEWISE:
      checkSubGroupSize(inputSize, input);
      [[fallthrough]];
    case CL_DEVICE_COOPERATIVE_MATRIX_DEFAULT_SUB_GROUP_VARIANTS_LANEWISE:
      return info.putArray<Variant>(listVariants());
    case CL_DEVICE_COOPERATIVE_MATRIX_POINTER_ALIGNMENT_LANEWISE:
    case CL_DEVICE_COOPERATIVE_MATRIX_STRIDE_MULTIPLE_LANEWISE:
      return info.put<cl_uint>(1);
    default:
      Info::unknown(query);
    }
  });
}
