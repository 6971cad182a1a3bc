/* Lanewise's own extensions of the OpenCL API. */
#ifndef CL_LANEWISE_H
#define CL_LANEWISE_H

#include <CL/cl.h>

/* NOLINTBEGIN: this is C, named as in the Khronos headers. */
#ifdef __cplusplus
extern "C" {
#endif

/* cl_lanewise_cooperative_matrix lists the multiply-adds that SPV_KHR_cooperative_matrix can do on
 * a device. It follows the cl_khr_cooperative_matrix draft. */
#define cl_lanewise_cooperative_matrix 1
#define CL_LANEWISE_COOPERATIVE_MATRIX_EXTENSION_NAME "cl_lanewise_cooperative_matrix"

typedef cl_uint cl_device_cooperative_matrix_info_lanewise;
/* An array of variants, best first, for kernels that require no sub-group size. */
#define CL_DEVICE_COOPERATIVE_MATRIX_DEFAULT_SUB_GROUP_VARIANTS_LANEWISE 1
/* The same for kernels that require the sub-group size in the input value, which is a size_t. */
#define CL_DEVICE_COOPERATIVE_MATRIX_SUB_GROUP_VARIANTS_LANEWISE 2
/* A cl_uint: the alignment in bytes that the pointer of a load or store needs. */
#define CL_DEVICE_COOPERATIVE_MATRIX_POINTER_ALIGNMENT_LANEWISE 3
/* A cl_uint: the number of bytes that the stride of a load or store must be a multiple of. */
#define CL_DEVICE_COOPERATIVE_MATRIX_STRIDE_MULTIPLE_LANEWISE 4

typedef cl_uint cl_device_cooperative_matrix_component_type_lanewise;
#define CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_FP16_LANEWISE 0
#define CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_FP32_LANEWISE 1
#define CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_FP64_LANEWISE 2
#define CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_SINT8_LANEWISE 3
#define CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_SINT32_LANEWISE 5
#define CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_UINT8_LANEWISE 7
#define CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_UINT32_LANEWISE 9
#define CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_BF16_LANEWISE 0x100

/* result = A * B + C, where A has m_size rows and k_size columns, and B has n_size columns. */
typedef struct cl_device_cooperative_matrix_variant_lanewise {
  cl_uint m_size;
  cl_uint n_size;
  cl_uint k_size;
  cl_device_cooperative_matrix_component_type_lanewise a_type;
  cl_device_cooperative_matrix_component_type_lanewise b_type;
  cl_device_cooperative_matrix_component_type_lanewise c_type;
  cl_device_cooperative_matrix_component_type_lanewise result_type;
  cl_bool saturating_accumulation;
} cl_device_cooperative_matrix_variant_lanewise;

/* Get its address from clGetExtensionFunctionAddressForPlatform. The last three parameters are
 * those of clGetDeviceInfo. Returns CL_INVALID_DEVICE for a bad device, and CL_INVALID_VALUE for an
 * unknown query, too little room, or an input that is not one of the device's sub-group sizes. */
typedef cl_int CL_API_CALL clGetDeviceCooperativeMatrixInfoLANEWISE_t(
    cl_device_id device, cl_device_cooperative_matrix_info_lanewise param_name,
    size_t input_value_size, const void* input_value, size_t param_value_size, void* param_value,
    size_t* param_value_size_ret);
typedef clGetDeviceCooperativeMatrixInfoLANEWISE_t* clGetDeviceCooperativeMatrixInfoLANEWISE_fn;
extern clGetDeviceCooperativeMatrixInfoLANEWISE_t clGetDeviceCooperativeMatrixInfoLANEWISE;

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
