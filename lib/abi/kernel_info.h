// What a build finds out about a program's kernels and their arguments.
#pragma once

#include "abi/kernel_code.h"

#include <CL/cl.h>

#include <string>
#include <vector>

namespace lanewise::abi {

/// Says what an argument's place in the argument block holds.
enum class ArgumentKind : uint8_t {
  Value,    ///< The bytes that the application gave.
  Global,   ///< An address.
  Constant, ///< An address.
  Local,    ///< A 64-bit offset into scratch memory.
  Image,    ///< Eight bytes, as abi/image.h describes.
  Sampler,  ///< Eight bytes, as abi/image.h describes.
};

struct ArgumentInfo {
  ArgumentKind kind = ArgumentKind::Value;
  /// The argument's place in the argument block.
  uint64_t offset = 0;
  uint64_t size = 0;
  /// For an image, the type that the kernel expects.
  cl_mem_object_type imageType = 0;
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier typeQualifier = CL_KERNEL_ARG_TYPE_NONE;
  /// These may be empty, unless KernelInfo::hasArgumentInfo.
  std::string name;
  std::string typeName;
};

struct KernelInfo {
  std::string name;
  /// As CL_KERNEL_ATTRIBUTES gives them.
  std::string attributes;
  std::vector<ArgumentInfo> arguments;
  uint64_t argumentBytes = 0;
  /// Zeros unless the kernel requires a size.
  std::array<uint64_t, 3> requiredWorkGroupSize{0, 0, 0};
  uint32_t requiredSubGroupSize = 0;
  /// How many sub-groups a work-group must have, or 0.
  uint32_t requiredSubGroups = 0;
  /// The local size must divide the global size.
  bool uniformWorkGroups = true;
  /// clGetKernelArgInfo has answers.
  bool hasArgumentInfo = false;
  /// Launch::host must point to a jit::PrintfBuffer.
  bool usesPrintf = false;
  KernelTraits traits;
};

} // namespace lanewise::abi
