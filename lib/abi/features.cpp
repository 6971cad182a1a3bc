#include "abi/features.h"

#include "config.h"
#include "support/settings.h"

#include <spirv/unified1/spirv.hpp11>

#include <algorithm>

namespace lanewise::abi {
namespace {

using Needs = decltype(Feature::needs);

constexpr cl_version v1 = CL_MAKE_VERSION(1, 0, 0);

constexpr Feature extension(std::string_view name, std::string_view needs = {}) {
  return {FeatureKind::Extension, name, v1, {}, {needs}};
}

constexpr Feature apiExtension(std::string_view name, cl_version version = v1) {
  return {FeatureKind::ApiExtension, name, version, {}, {}};
}

constexpr Feature language(std::string_view name, std::string_view twin = {}, Needs needs = {}) {
  return {FeatureKind::LanguageFeature, name, CL_MAKE_VERSION(3, 0, 0), twin, needs};
}

constexpr Feature spirv(std::string_view name, std::string_view twin = {}, Needs needs = {}) {
  return {FeatureKind::SpirvExtension, name, v1, twin, needs};
}

constexpr Feature hints(std::string_view name) {
  return {FeatureKind::SpirvExtension, name, v1, {}, {}, /*onlyHints=*/true};
}

constexpr std::string_view images = "__opencl_c_images";
constexpr std::string_view subGroups = "__opencl_c_subgroups";
constexpr std::string_view floatAtomics = "cl_ext_float_atomics";
constexpr std::string_view dotProduct = "cl_khr_integer_dot_product";
constexpr std::string_view matrices = "SPV_KHR_cooperative_matrix";
constexpr std::string_view bfloat16 = bfloat16Extension;

constexpr Feature table[] = {
    extension("cl_khr_byte_addressable_store"),
    extension("cl_khr_global_int32_base_atomics"),
    extension("cl_khr_global_int32_extended_atomics"),
    extension("cl_khr_local_int32_base_atomics"),
    extension("cl_khr_local_int32_extended_atomics"),
    extension("cl_khr_int64_base_atomics"),
    extension("cl_khr_int64_extended_atomics", "cl_khr_int64_base_atomics"),
    extension("cl_khr_fp16"),
    extension("cl_khr_fp64"),
    extension("cl_khr_3d_image_writes", images),
    extension("cl_khr_depth_images", images),
    extension("cl_khr_image2d_from_buffer", images),
    extension("cl_khr_subgroup_extended_types", subGroups),
    extension("cl_khr_subgroup_ballot", subGroups),
    extension("cl_khr_subgroup_non_uniform_vote", subGroups),
    extension("cl_khr_subgroup_non_uniform_arithmetic", subGroups),
    extension("cl_khr_subgroup_shuffle", subGroups),
    extension("cl_khr_subgroup_shuffle_relative", subGroups),
    extension("cl_khr_subgroup_clustered_reduce", subGroups),
    extension("cl_khr_subgroup_rotate", subGroups),
    {FeatureKind::Extension, dotProduct, CL_MAKE_VERSION(2, 0, 0)},
    extension("cl_khr_extended_bit_ops"),
    extension("cl_khr_expect_assume"),
    extension("cl_khr_kernel_clock"),
    extension(floatAtomics),
    extension("cl_intel_subgroups", subGroups),
    extension("cl_intel_required_subgroup_size", subGroups),
    extension("cl_intel_bfloat16_conversions"),
    extension("cl_lanewise_bfloat16"),

    apiExtension("cl_khr_icd", CL_MAKE_VERSION(2, 0, 0)),
    apiExtension("cl_khr_il_program"),
    apiExtension("cl_khr_create_command_queue"),
    apiExtension("cl_khr_extended_versioning"),
    apiExtension("cl_khr_device_uuid"),
    apiExtension("cl_khr_suggested_local_work_size"),
    apiExtension("cl_khr_spirv_queries"),
    apiExtension("cl_khr_spirv_linkonce_odr"),
    apiExtension("cl_khr_spirv_no_integer_wrap_decoration"),
    apiExtension("cl_ext_buffer_device_address", CL_MAKE_VERSION(1, 0, 2)),
    apiExtension("cl_intel_unified_shared_memory"),
    apiExtension("cl_intel_spirv_subgroups"),
    apiExtension("cl_lanewise_cooperative_matrix"),

    language("__opencl_c_int64"),
    language("__opencl_c_fp64", "cl_khr_fp64"),
    language(images),
    language("__opencl_c_read_write_images", {}, {images}),
    language("__opencl_c_3d_image_writes", "cl_khr_3d_image_writes"),
    language("__opencl_c_atomic_order_acq_rel"),
    language("__opencl_c_atomic_order_seq_cst"),
    language("__opencl_c_atomic_scope_device"),
    language("__opencl_c_atomic_scope_all_devices"),
    language("__opencl_c_generic_address_space"),
    language("__opencl_c_program_scope_global_variables"),
    language("__opencl_c_work_group_collective_functions"),
    language(subGroups),
    language("__opencl_c_integer_dot_product_input_4x8bit", dotProduct),
    language("__opencl_c_integer_dot_product_input_4x8bit_packed", dotProduct),
    language("__opencl_c_kernel_clock_scope_device", "cl_khr_kernel_clock"),
    language("__opencl_c_kernel_clock_scope_work_group", "cl_khr_kernel_clock"),
    language("__opencl_c_kernel_clock_scope_sub_group", "cl_khr_kernel_clock"),
#define FLOAT_ATOMICS(type, operation, needs)                                                      \
  language("__opencl_c_ext_" type "_global_atomic_" operation, {}, {floatAtomics, needs}),         \
      language("__opencl_c_ext_" type "_local_atomic_" operation, {}, {floatAtomics, needs})
    FLOAT_ATOMICS("fp16", "load_store", "cl_khr_fp16"),
    FLOAT_ATOMICS("fp16", "add", "cl_khr_fp16"),
    FLOAT_ATOMICS("fp16", "min_max", "cl_khr_fp16"),
    FLOAT_ATOMICS("fp32", "add", ""),
    FLOAT_ATOMICS("fp32", "min_max", ""),
    FLOAT_ATOMICS("fp64", "add", "cl_khr_fp64"),
    FLOAT_ATOMICS("fp64", "min_max", "cl_khr_fp64"),
#undef FLOAT_ATOMICS

    spirv(bfloat16),
    spirv("SPV_KHR_bit_instructions", "cl_khr_extended_bit_ops"),
    spirv(matrices, "cl_lanewise_cooperative_matrix", {subGroups}),
    spirv("SPV_KHR_expect_assume", "cl_khr_expect_assume"),
    spirv("SPV_KHR_integer_dot_product", dotProduct),
    spirv("SPV_KHR_linkonce_odr", "cl_khr_spirv_linkonce_odr"),
    spirv("SPV_KHR_no_integer_wrap_decoration", "cl_khr_spirv_no_integer_wrap_decoration"),
    spirv("SPV_KHR_non_semantic_info"),
    spirv("SPV_KHR_shader_clock", "cl_khr_kernel_clock"),
    spirv("SPV_KHR_subgroup_rotate", "cl_khr_subgroup_rotate"),
    spirv("SPV_KHR_untyped_pointers"),
    spirv("SPV_EXT_relaxed_printf_string_address_space"),
    spirv("SPV_EXT_shader_atomic_float_add", floatAtomics),
    spirv("SPV_EXT_shader_atomic_float_min_max", floatAtomics),
    spirv("SPV_EXT_shader_atomic_float16_add", {}, {floatAtomics, "cl_khr_fp16"}),
    spirv("SPV_INTEL_bfloat16_arithmetic", {}, {bfloat16}),
    spirv("SPV_INTEL_bfloat16_conversion", "cl_intel_bfloat16_conversions"),
    spirv("SPV_INTEL_subgroups", "cl_intel_spirv_subgroups", {"cl_intel_subgroups"}),
    spirv("SPV_INTEL_fp_fast_math_mode"),
    spirv("SPV_INTEL_debug_module"),
    spirv("SPV_EXT_arithmetic_fence"),
    spirv("SPV_INTEL_arithmetic_fence"),

    hints("SPV_INTEL_memory_access_aliasing"),
    hints("SPV_INTEL_unstructured_loop_controls"),
    hints("SPV_INTEL_cache_controls"),
    hints("SPV_INTEL_maximum_registers"),
    hints("SPV_INTEL_subgroup_buffer_prefetch"),
    hints("SPV_INTEL_kernel_attributes"),
    hints("SPV_EXT_optnone"),
    hints("SPV_INTEL_optnone"),
    hints("SPV_INTEL_optimization_hints"),
    hints("SPV_GOOGLE_decorate_string"),
    hints("SPV_GOOGLE_hlsl_functionality1"),
    hints("SPV_GOOGLE_user_type"),
    hints("SPV_KHR_relaxed_extended_instruction"),
#define UNDER_BOTH_NAMES(name) hints("SPV_INTEL_" name), hints("SPV_ALTERA_" name)
    UNDER_BOTH_NAMES("fpga_loop_controls"),
    UNDER_BOTH_NAMES("fpga_memory_attributes"),
    UNDER_BOTH_NAMES("fpga_memory_accesses"),
    UNDER_BOTH_NAMES("fpga_cluster_attributes"),
    UNDER_BOTH_NAMES("fpga_dsp_control"),
    UNDER_BOTH_NAMES("fpga_invocation_pipelining_attributes"),
    UNDER_BOTH_NAMES("fpga_buffer_location"),
    UNDER_BOTH_NAMES("fpga_latency_control"),
    UNDER_BOTH_NAMES("fpga_argument_interfaces"),
    UNDER_BOTH_NAMES("fpga_reg"),
    UNDER_BOTH_NAMES("global_variable_fpga_decorations"),
    UNDER_BOTH_NAMES("loop_fuse"),
    UNDER_BOTH_NAMES("runtime_aligned"),
#undef UNDER_BOTH_NAMES
};

#define CAPABILITY(name, ...) {uint32_t(spv::Capability::name), #name, __VA_ARGS__}
constexpr SpirvCapability capabilities[] = {
    CAPABILITY(Addresses),
    CAPABILITY(Linkage),
    CAPABILITY(Kernel),
    CAPABILITY(Vector16),
    CAPABILITY(Float16Buffer),
    CAPABILITY(Int8),
    CAPABILITY(Int16),
    CAPABILITY(Int64),
    CAPABILITY(Groups),
    CAPABILITY(UniformDecoration),
    CAPABILITY(Float16, "cl_khr_fp16"),
    CAPABILITY(Float64, "cl_khr_fp64"),
    CAPABILITY(Int64Atomics, "cl_khr_int64_base_atomics"),
    CAPABILITY(GenericPointer, "__opencl_c_generic_address_space"),
    CAPABILITY(ImageBasic, images),
    CAPABILITY(LiteralSampler, images),
    CAPABILITY(Sampled1D, images),
    CAPABILITY(Image1D, images),
    CAPABILITY(SampledBuffer, images),
    CAPABILITY(ImageBuffer, images),
    CAPABILITY(ImageReadWrite, "__opencl_c_read_write_images"),
    CAPABILITY(SubgroupDispatch, subGroups),
    CAPABILITY(GroupNonUniform, subGroups),
    CAPABILITY(GroupNonUniformVote, "cl_khr_subgroup_non_uniform_vote"),
    CAPABILITY(GroupNonUniformArithmetic, "cl_khr_subgroup_non_uniform_arithmetic"),
    CAPABILITY(GroupNonUniformBallot, "cl_khr_subgroup_ballot"),
    CAPABILITY(GroupNonUniformShuffle, "cl_khr_subgroup_shuffle"),
    CAPABILITY(GroupNonUniformShuffleRelative, "cl_khr_subgroup_shuffle_relative"),
    CAPABILITY(GroupNonUniformClustered, "cl_khr_subgroup_clustered_reduce"),
    CAPABILITY(GroupNonUniformRotateKHR, "SPV_KHR_subgroup_rotate"),
    CAPABILITY(BitInstructions, "SPV_KHR_bit_instructions"),
    CAPABILITY(ExpectAssumeKHR, "SPV_KHR_expect_assume"),
    CAPABILITY(DotProduct, "SPV_KHR_integer_dot_product"),
    CAPABILITY(DotProductInputAll, "SPV_KHR_integer_dot_product"),
    CAPABILITY(DotProductInput4x8Bit, "SPV_KHR_integer_dot_product"),
    CAPABILITY(DotProductInput4x8BitPacked, "SPV_KHR_integer_dot_product"),
    CAPABILITY(ShaderClockKHR, "SPV_KHR_shader_clock"),
    CAPABILITY(UntypedPointersKHR, "SPV_KHR_untyped_pointers"),
    CAPABILITY(AtomicFloat16AddEXT, "__opencl_c_ext_fp16_global_atomic_add"),
    CAPABILITY(AtomicFloat32AddEXT, "__opencl_c_ext_fp32_global_atomic_add"),
    CAPABILITY(AtomicFloat64AddEXT, "__opencl_c_ext_fp64_global_atomic_add"),
    CAPABILITY(AtomicFloat16MinMaxEXT, "__opencl_c_ext_fp16_global_atomic_min_max"),
    CAPABILITY(AtomicFloat32MinMaxEXT, "__opencl_c_ext_fp32_global_atomic_min_max"),
    CAPABILITY(AtomicFloat64MinMaxEXT, "__opencl_c_ext_fp64_global_atomic_min_max"),
    CAPABILITY(SubgroupShuffleINTEL, "SPV_INTEL_subgroups"),
    CAPABILITY(SubgroupBufferBlockIOINTEL, "SPV_INTEL_subgroups"),
    CAPABILITY(SubgroupImageBlockIOINTEL, "SPV_INTEL_subgroups"),
    CAPABILITY(BFloat16TypeKHR, bfloat16),
    CAPABILITY(BFloat16DotProductKHR, bfloat16),
    CAPABILITY(CooperativeMatrixKHR, matrices),
    CAPABILITY(BFloat16CooperativeMatrixKHR, matrices),
    CAPABILITY(BFloat16ConversionINTEL, "SPV_INTEL_bfloat16_conversion"),
    CAPABILITY(FPFastMathModeINTEL, "SPV_INTEL_fp_fast_math_mode"),
    CAPABILITY(DebugInfoModuleINTEL, "SPV_INTEL_debug_module"),
    CAPABILITY(ArithmeticFenceEXT, "SPV_EXT_arithmetic_fence"),
    CAPABILITY(MemoryAccessAliasingINTEL, "SPV_INTEL_memory_access_aliasing"),
    CAPABILITY(UnstructuredLoopControlsINTEL, "SPV_INTEL_unstructured_loop_controls"),
    CAPABILITY(CacheControlsINTEL, "SPV_INTEL_cache_controls"),
    CAPABILITY(RegisterLimitsINTEL, "SPV_INTEL_maximum_registers"),
    CAPABILITY(SubgroupBufferPrefetchINTEL, "SPV_INTEL_subgroup_buffer_prefetch"),
    CAPABILITY(KernelAttributesINTEL, "SPV_INTEL_kernel_attributes"),
    CAPABILITY(FPGAKernelAttributesINTEL, "SPV_INTEL_kernel_attributes"),
    CAPABILITY(FPGAKernelAttributesv2INTEL, "SPV_INTEL_kernel_attributes"),
    CAPABILITY(OptNoneEXT, "SPV_EXT_optnone"),
    CAPABILITY(FPGALoopControlsINTEL, "SPV_INTEL_fpga_loop_controls"),
    CAPABILITY(FPGAMemoryAttributesINTEL, "SPV_INTEL_fpga_memory_attributes"),
    CAPABILITY(FPGAMemoryAccessesINTEL, "SPV_INTEL_fpga_memory_accesses"),
    CAPABILITY(FPGAClusterAttributesINTEL, "SPV_INTEL_fpga_cluster_attributes"),
    CAPABILITY(FPGAClusterAttributesV2INTEL, "SPV_INTEL_fpga_cluster_attributes"),
    CAPABILITY(FPGADSPControlINTEL, "SPV_INTEL_fpga_dsp_control"),
    CAPABILITY(FPGAInvocationPipeliningAttributesINTEL,
               "SPV_INTEL_fpga_invocation_pipelining_attributes"),
    CAPABILITY(FPGABufferLocationINTEL, "SPV_INTEL_fpga_buffer_location"),
    CAPABILITY(FPGALatencyControlINTEL, "SPV_INTEL_fpga_latency_control"),
    CAPABILITY(FPGAArgumentInterfacesINTEL, "SPV_INTEL_fpga_argument_interfaces"),
    CAPABILITY(FPGARegINTEL, "SPV_INTEL_fpga_reg"),
    CAPABILITY(GlobalVariableFPGADecorationsINTEL, "SPV_INTEL_global_variable_fpga_decorations"),
    CAPABILITY(LoopFuseINTEL, "SPV_INTEL_loop_fuse"),
    CAPABILITY(RuntimeAlignedAttributeINTEL, "SPV_INTEL_runtime_aligned"),
    // SPIRV-Headers has no name for this one.
    {6226, "BFloat16ArithmeticINTEL", "SPV_INTEL_bfloat16_arithmetic"},
};
#undef CAPABILITY

bool translatorLists(std::string_view name) {
  return std::string_view(LANEWISE_TRANSLATOR_EXTENSIONS ",").find("+" + std::string(name) + ",") !=
         std::string_view::npos;
}

} // namespace

FeatureSet::FeatureSet(std::span<const std::string> disabled)
    : features_(std::begin(table), std::end(table)) {
  std::vector<std::string_view> pending(disabled.begin(), disabled.end());
  if (!translatorLists(bfloat16))
    pending.push_back(bfloat16);
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    const auto found = std::ranges::find(features_, name, &Feature::name);
    if (found == features_.end())
      continue;
    pending.push_back(found->twin);
    features_.erase(found);
    for (const Feature& feature : features_)
      if (feature.twin == name || std::ranges::count(feature.needs, name) > 0)
        pending.push_back(feature.name);
  }
}

bool FeatureSet::has(std::string_view name) const {
  return std::ranges::find(features_, name, &Feature::name) != features_.end();
}

std::vector<Feature> FeatureSet::extensions() const {
  std::vector<Feature> result = ofKind(FeatureKind::Extension);
  std::ranges::copy(ofKind(FeatureKind::ApiExtension), std::back_inserter(result));
  return result;
}

std::vector<Feature> FeatureSet::ofKind(FeatureKind kind) const {
  std::vector<Feature> result;
  std::ranges::copy_if(features_, std::back_inserter(result),
                       [&](const Feature& feature) { return feature.kind == kind; });
  return result;
}

std::vector<SpirvCapability> FeatureSet::spirvCapabilities() const {
  std::vector<SpirvCapability> result;
  std::ranges::copy_if(capabilities, std::back_inserter(result), [&](const auto& capability) {
    // This one alone needs two extensions.
    if (spv::Capability(capability.value) == spv::Capability::BFloat16CooperativeMatrixKHR &&
        !has(bfloat16))
      return false;
    return capability.needs.empty() || has(capability.needs);
  });
  return result;
}

bool isOptionalFeature(std::string_view name) {
  // The loader needs the first, and a full-profile device the others.
  const bool isRequired = name == "cl_khr_icd" || name == "__opencl_c_int64" ||
                          name == "cl_khr_byte_addressable_store" ||
                          name.find("_int32_") != std::string_view::npos;
  return !isRequired && isFeature(name);
}

const std::vector<std::string>& disabledFeatures() {
  static const auto* const names = [] {
    const std::vector<std::string>& given = support::settings().disabled;
    if (std::ranges::all_of(given, isOptionalFeature))
      return new std::vector(given);
    support::complainOf("LANEWISE_DISABLE");
    return new std::vector<std::string>;
  }();
  return *names;
}

const FeatureSet& deviceFeatures() {
  static const auto* features = new FeatureSet(disabledFeatures());
  return *features;
}

std::span<const SpirvCapability> allSpirvCapabilities() {
  return capabilities;
}

bool carriesOnlyHints(std::string_view name) {
  const Feature* feature = std::ranges::find(table, name, &Feature::name);
  return feature != std::end(table) && feature->onlyHints;
}

bool isFeature(std::string_view name) {
  return std::ranges::find(table, name, &Feature::name) != std::end(table);
}

} // namespace lanewise::abi
