// clGetDeviceInfo. Each function answers the queries on one topic, and passes the rest to the next.
#include "CL/api/platform.h"
#include "CL/exec/topology.h"
#include "CL/jit/program.h"
#include "abi/launch.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Device;

namespace {

/// The queries of an extension exist only while it does.
void requireExtension(bool present, cl_device_info query) {
  if (!present)
    Info::unknown(query);
}

/// The same for the same text, on every run.
std::array<cl_uchar, CL_UUID_SIZE_KHR> uuidOf(std::string_view text) {
  // Two rounds of FNV-1a.
  std::array<cl_uchar, CL_UUID_SIZE_KHR> uuid{};
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t half = 0; half < uuid.size(); half += sizeof hash) {
    for (const unsigned char letter : text)
      hash = (hash ^ letter) * 0x100000001b3;
    std::memcpy(&uuid[half], &hash, sizeof hash);
  }
  return uuid;
}

std::string identityOf(const Device& device) {
  std::string text = "Lanewise " + exec::cpuIdentity().model;
  for (const unsigned cpu : device.placement().cpus)
    text += ' ' + std::to_string(cpu);
  return text;
}

std::vector<cl_name_version> versionsOf(std::string_view name, std::span<const cl_version> all) {
  std::vector<cl_name_version> list;
  for (const cl_version version : all)
    list.push_back(nameVersion(name, version));
  return list;
}

cl_device_fp_atomic_capabilities_ext floatAtomics(const std::string& type) {
  cl_device_fp_atomic_capabilities_ext result = 0;
  auto add = [&](const char* operation, cl_bitfield global, cl_bitfield local) {
    result |= hasFeature("__opencl_c_ext_" + type + "_global_atomic_" + operation) ? global : 0;
    result |= hasFeature("__opencl_c_ext_" + type + "_local_atomic_" + operation) ? local : 0;
  };
  add("load_store", CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT,
      CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT);
  add("add", CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT, CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT);
  add("min_max", CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT, CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT);
  return result;
}

/// The bits whose features are on.
cl_bitfield bitsOf(std::initializer_list<std::pair<const char*, cl_bitfield>> features) {
  cl_bitfield result = 0;
  for (const auto& [name, bit] : features)
    result |= hasFeature(name) ? bit : 0;
  return result;
}

void answerSpirv(cl_device_info query, const Info& info) {
  requireExtension(hasFeature("cl_khr_spirv_queries"), query);
  switch (query) {
  case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR:
    return info.putArray<const char*>(abi::spirvInstructionSets);
  case CL_DEVICE_SPIRV_EXTENSIONS_KHR: {
    std::vector<const char*> names;
    for (const auto& feature : jit::spirvFeatures().ofKind(abi::FeatureKind::SpirvExtension))
      names.push_back(feature.name.data());
    return info.putArray<const char*>(names);
  }
  case CL_DEVICE_SPIRV_CAPABILITIES_KHR: {
    std::vector<cl_uint> values;
    for (const abi::SpirvCapability& capability : jit::spirvFeatures().spirvCapabilities())
      values.push_back(capability.value);
    return info.putArray<cl_uint>(values);
  }
  default:
    Info::unknown(query);
  }
}

void answerExtensions(const Device& device, cl_device_info query, const Info& info) {
  using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
  switch (query) {
  case CL_DEVICE_UUID_KHR:
    return info.put<Uuid>(uuidOf(identityOf(device)));
  case CL_DRIVER_UUID_KHR:
    return info.put<Uuid>(uuidOf(versionText));
  case CL_DEVICE_LUID_VALID_KHR:
    return info.put<cl_bool>(CL_FALSE);
  case CL_DEVICE_LUID_KHR:
    return info.put<std::array<cl_uchar, CL_LUID_SIZE_KHR>>({});
  case CL_DEVICE_NODE_MASK_KHR:
    return info.put<cl_uint>(0);
  case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
    requireExtension(LANEWISE_HAS("cl_intel_unified_shared_memory"), query);
    return info.put<cl_bitfield>(CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL |
                                 CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                                 CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                                 CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL);
  case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
    requireExtension(LANEWISE_HAS("cl_intel_required_subgroup_size"), query);
    return info.putArray<size_t>(
        std::vector<size_t>(std::begin(abi::subGroupSizes), std::end(abi::subGroupSizes)));
  case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
    requireExtension(hasFeature("cl_khr_integer_dot_product"), query);
    return info.put<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                                 CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
    requireExtension(hasFeature("cl_khr_integer_dot_product"), query);
    return info.put<cl_device_integer_dot_product_acceleration_properties_khr>({});
  case CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT:
    return info.put<cl_bitfield>(floatAtomics("fp16"));
  case CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT:
    return info.put<cl_bitfield>(floatAtomics("fp32"));
  case CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:
    return info.put<cl_bitfield>(floatAtomics("fp64"));
  case CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR:
    return info.put<cl_bitfield>(bitsOf(
        {{"__opencl_c_kernel_clock_scope_device", CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR},
         {"__opencl_c_kernel_clock_scope_work_group", CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR},
         {"__opencl_c_kernel_clock_scope_sub_group", CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR}}));
  default:
    answerSpirv(query, info);
  }
}

void answerImages(const Device& device, cl_device_info query, const Info& info) {
  auto ifImages = [](size_t value) { return core::imagesSupported() ? value : 0; };
  switch (query) {
  case CL_DEVICE_IMAGE_SUPPORT:
    return info.put<cl_bool>(core::imagesSupported());
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_SAMPLERS:
    return info.put<cl_uint>(ifImages(128));
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
    return info.put<cl_uint>(hasFeature("__opencl_c_read_write_images") ? 128 : 0);
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    return info.put<size_t>(ifImages(core::maxImageSide));
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    return info.put<size_t>(ifImages(core::maxImage3dSide));
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
    return info.put<size_t>(ifImages(core::maxImageBufferPixels));
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
    return info.put<size_t>(ifImages(core::maxImageLayers));
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
    return info.put<cl_uint>(hasFeature("cl_khr_image2d_from_buffer") ? 1 : 0);
  default:
    answerExtensions(device, query, info);
  }
}

void answerArithmetic(const Device& device, cl_device_info query, const Info& info) {
  constexpr cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                       CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
  constexpr cl_device_atomic_capabilities groupAtomics =
      CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
  auto optionalAtomics = [] {
    return bitsOf({{"__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL},
                   {"__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST},
                   {"__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE},
                   {"__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES}});
  };
  auto lanes = [](size_t bytes) { return exec::cpuIdentity().vectorBytes / bytes; };
  switch (query) {
  // Work-items fill the lanes, so kernels gain nothing from being written in vectors.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    return info.put<cl_uint>(1);
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    return info.put<cl_uint>(hasFeature("cl_khr_fp64") ? 1 : 0);
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    return info.put<cl_uint>(hasFeature("cl_khr_fp16") ? 1 : 0);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    return info.put<cl_uint>(lanes(1));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    return info.put<cl_uint>(lanes(2));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    return info.put<cl_uint>(lanes(4));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    return info.put<cl_uint>(lanes(8));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    return info.put<cl_uint>(hasFeature("cl_khr_fp64") ? lanes(8) : 0);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    return info.put<cl_uint>(hasFeature("cl_khr_fp16") ? lanes(4) : 0);
  case CL_DEVICE_SINGLE_FP_CONFIG:
    return info.put<cl_device_fp_config>(ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  case CL_DEVICE_DOUBLE_FP_CONFIG:
    return info.put<cl_device_fp_config>(hasFeature("cl_khr_fp64") ? ieee : 0);
  case CL_DEVICE_HALF_FP_CONFIG:
    return info.put<cl_device_fp_config>(
        hasFeature("cl_khr_fp16") ? CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST : 0);
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
    return info.put<cl_device_atomic_capabilities>(groupAtomics | optionalAtomics());
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
    return info.put<cl_device_atomic_capabilities>(groupAtomics | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                   CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM |
                                                   optionalAtomics());
  default:
    answerImages(device, query, info);
  }
}

void answerMemory(const Device& device, cl_device_info query, const Info& info) {
  switch (query) {
  case CL_DEVICE_ADDRESS_BITS:
    return info.put<cl_uint>(64);
  case CL_DEVICE_ENDIAN_LITTLE:
  case CL_DEVICE_HOST_UNIFIED_MEMORY:
    return info.put<cl_bool>(CL_TRUE);
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    return info.put<cl_bool>(CL_FALSE);
  case CL_DEVICE_GLOBAL_MEM_SIZE:
    return info.put<cl_ulong>(exec::limits().memoryBytes);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    return info.put<cl_ulong>(core::maxAllocationBytes());
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
    return info.put<cl_ulong>(std::min(abi::maxGlobalVariableBytes, core::maxAllocationBytes()));
  case CL_DEVICE_MAX_CONSTANT_ARGS:
    return info.put<cl_uint>(128);
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
    return info.put<size_t>(
        hasFeature("__opencl_c_program_scope_global_variables") ? abi::maxGlobalVariableBytes : 0);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
    return info.put<cl_uint>(abi::maxAlignment * 8);
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
    return info.put<cl_uint>(abi::maxAlignment);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
    return info.put<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
    return info.put<cl_uint>(exec::topology().cacheLineBytes);
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
    return info.put<cl_ulong>(exec::topology().lastCacheBytes);
  case CL_DEVICE_LOCAL_MEM_TYPE:
    return info.put<cl_device_local_mem_type>(CL_GLOBAL);
  case CL_DEVICE_LOCAL_MEM_SIZE:
    return info.put<cl_ulong>(core::localMemoryBytes);
  case CL_DEVICE_SVM_CAPABILITIES:
    return info.put<cl_device_svm_capabilities>(
        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
        CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS);
  // 0 stands for the natural alignment.
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    return info.put<cl_uint>(0);
  default:
    answerArithmetic(device, query, info);
  }
}

void answerExecution(const Device& device, cl_device_info query, const Info& info) {
  constexpr size_t groupLimit = abi::maxWorkGroupSize;
  switch (query) {
  case CL_DEVICE_MAX_COMPUTE_UNITS:
    return info.put<cl_uint>(device.computeUnits());
  case CL_DEVICE_MAX_CLOCK_FREQUENCY:
    return info.put<cl_uint>(exec::topology().megahertz);
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
    return info.put<cl_uint>(3);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    return info.put<std::array<size_t, 3>>({groupLimit, groupLimit, groupLimit});
  case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    return info.put<size_t>(groupLimit);
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return info.put<size_t>(core::preferredGroupMultiple);
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    return info.put<cl_uint>(
        LANEWISE_HAS("__opencl_c_subgroups") ? groupLimit / abi::subGroupSizes[0] : 0);
  case CL_DEVICE_MAX_PARAMETER_SIZE:
    return info.put<size_t>(core::maxParameterBytes);
  case CL_DEVICE_PRINTF_BUFFER_SIZE:
    return info.put<size_t>(abi::printfBufferBytes);
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
    return info.put<size_t>(1);
  case CL_DEVICE_EXECUTION_CAPABILITIES:
    return info.put<cl_device_exec_capabilities>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    return info.put<cl_command_queue_properties>(core::queueFlags);
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    return info.put<cl_bool>(CL_TRUE);
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    return info.put<cl_bool>(hasFeature("__opencl_c_work_group_collective_functions"));
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    return info.put<cl_bool>(hasFeature("__opencl_c_generic_address_space"));
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
  case CL_DEVICE_PIPE_SUPPORT:
    return info.put<cl_bool>(CL_FALSE);
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    return info.put<cl_bitfield>(0);
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
  case CL_DEVICE_MAX_PIPE_ARGS:
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    return info.put<cl_uint>(0);
  case CL_DEVICE_PARENT_DEVICE:
    return info.put<cl_device_id>(device.parent());
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    return info.put<cl_uint>(device.computeUnits() > 1 ? device.computeUnits() : 0);
  case CL_DEVICE_PARTITION_PROPERTIES:
    return info.putArray<cl_device_partition_property>(device.partitionSchemes());
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    return info.put<cl_device_affinity_domain>(device.affinityDomains());
  case CL_DEVICE_PARTITION_TYPE:
    return info.putArray<cl_device_partition_property>(device.partitionType());
  default:
    answerMemory(device, query, info);
  }
}

void answerIdentity(const Device& device, cl_device_info query, const Info& info) {
  const exec::CpuIdentity& cpu = exec::cpuIdentity();
  switch (query) {
  case CL_DEVICE_TYPE:
    return info.put<cl_device_type>(CL_DEVICE_TYPE_CPU);
  case CL_DEVICE_PLATFORM:
    return info.put<cl_platform_id>(&core::Platform::instance());
  case CL_DEVICE_NAME:
    return info.putText("Lanewise on " + cpu.model);
  case CL_DEVICE_VENDOR:
    return info.putText(cpu.vendor);
  case CL_DEVICE_VENDOR_ID:
    return info.put<cl_uint>(cpu.vendorId);
  case CL_DRIVER_VERSION:
    return info.putText(LANEWISE_VERSION);
  case CL_DEVICE_PROFILE:
    return info.putText(profile);
  case CL_DEVICE_VERSION:
    return info.putText(versionText);
  case CL_DEVICE_NUMERIC_VERSION:
    return info.put<cl_version>(numericVersion);
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
    // The well-formed way to say that Khronos has certified nothing.
    return info.putText("v0000-01-01-00");
  case CL_DEVICE_REFERENCE_COUNT:
    return info.put<cl_uint>(device.referenceCount());
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE:
    return info.put<cl_bool>(CL_TRUE);
  case CL_DEVICE_EXTENSIONS:
    return info.putText(extensionNames());
  case CL_DEVICE_EXTENSIONS_WITH_VERSION:
    return putNamesAndVersions(info, abi::deviceFeatures().extensions());
  case CL_DEVICE_OPENCL_C_VERSION:
    // The newest version that has no optional feature which the device lacks.
    return info.putText("OpenCL C 1.2 Lanewise");
  case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
    return info.put<cl_version>(CL_MAKE_VERSION(1, 2, 0));
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
    return info.putArray<cl_name_version>(versionsOf("OpenCL C", abi::languageVersions));
  case CL_DEVICE_OPENCL_C_FEATURES:
    return putNamesAndVersions(info,
                               abi::deviceFeatures().ofKind(abi::FeatureKind::LanguageFeature));
  case CL_DEVICE_IL_VERSION:
    return info.putText(joined(abi::spirvVersions, ' ', [](cl_version version) {
      return "SPIR-V_" + std::to_string(CL_VERSION_MAJOR(version)) + '.' +
             std::to_string(CL_VERSION_MINOR(version));
    }));
  case CL_DEVICE_ILS_WITH_VERSION:
    return info.putArray<cl_name_version>(versionsOf("SPIR-V", abi::spirvVersions));
  case CL_DEVICE_BUILT_IN_KERNELS:
    return info.putText("");
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    return info.putArray<cl_name_version>({});
  default:
    answerExecution(device, query, info);
  }
}

} // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t size, void* value,
                       size_t* sizeOut) {
  return guard(device,
               [&] { answerIdentity(Device::from(device), query, {size, value, sizeOut}); });
}
