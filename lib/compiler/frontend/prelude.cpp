#include "compiler/frontend/prelude.h"

#include "config.h"

asm(".pushsection .rodata\n"
    "lanewiseOpenClHeader:\n"
    ".incbin \"" LANEWISE_OPENCL_C_HEADER "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char lanewiseOpenClHeader[];

namespace lanewise::compiler {
namespace {

constexpr std::string_view declarations = R"(
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define __LW_PURE __attribute__((overloadable, const))
#define __LW_GROUP __attribute__((overloadable, convergent))

#ifdef cl_intel_bfloat16_conversions
#define __LW_CONVERSIONS(N) \
  ushort##N __LW_PURE intel_convert_bfloat16##N##_as_ushort##N(float##N); \
  float##N __LW_PURE intel_convert_as_bfloat16##N##_float##N(ushort##N);
__LW_CONVERSIONS() __LW_CONVERSIONS(2) __LW_CONVERSIONS(3) __LW_CONVERSIONS(4)
__LW_CONVERSIONS(8) __LW_CONVERSIONS(16)
#endif

#if defined(cl_intel_subgroups) && __OPENCL_C_VERSION__ >= CL_VERSION_1_2
#define __LW_SHUFFLES(T) \
  T __LW_GROUP intel_sub_group_shuffle(T, uint); \
  T __LW_GROUP intel_sub_group_shuffle_xor(T, uint); \
  T __LW_GROUP intel_sub_group_shuffle_up(T, T, uint); \
  T __LW_GROUP intel_sub_group_shuffle_down(T, T, uint);
#define __LW_WIDTHS(N) __LW_SHUFFLES(float##N) __LW_SHUFFLES(int##N) __LW_SHUFFLES(uint##N)
__LW_WIDTHS() __LW_WIDTHS(2) __LW_WIDTHS(3) __LW_WIDTHS(4) __LW_WIDTHS(8) __LW_WIDTHS(16)
__LW_SHUFFLES(long) __LW_SHUFFLES(ulong)
#ifdef cl_khr_fp16
__LW_SHUFFLES(half)
#endif
#ifdef cl_khr_fp64
__LW_SHUFFLES(double)
#endif
#define __LW_READ(N, ...) uint##N __LW_GROUP intel_sub_group_block_read##N(__VA_ARGS__);
#define __LW_WRITE(N, ...) void __LW_GROUP intel_sub_group_block_write##N(__VA_ARGS__, uint##N);
#define __LW_BLOCKS(F, ...) F(, __VA_ARGS__) F(2, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__)
__LW_BLOCKS(__LW_READ, const __global uint*)
__LW_BLOCKS(__LW_WRITE, __global uint*)
#ifdef __IMAGE_SUPPORT__
__LW_BLOCKS(__LW_READ, __read_only image2d_t, int2)
__LW_BLOCKS(__LW_WRITE, __write_only image2d_t, int2)
#endif
#ifdef __opencl_c_read_write_images
__LW_BLOCKS(__LW_READ, __read_write image2d_t, int2)
__LW_BLOCKS(__LW_WRITE, __read_write image2d_t, int2)
#endif
#endif

// Once a name is declared, Clang no longer adds its own overloads, so those are repeated here.
#if defined(cl_lanewise_bfloat16) && defined(__opencl_subgroup_builtins)
#define __LW_MOVE(T, NAME) T __LW_GROUP sub_group_##NAME(T, uint);
#define __LW_FOLD(T, NAME) \
  T __LW_GROUP sub_group_reduce_##NAME(T); \
  T __LW_GROUP sub_group_scan_inclusive_##NAME(T); \
  T __LW_GROUP sub_group_scan_exclusive_##NAME(T);
#ifdef cl_khr_subgroup_shuffle
#define __LW_ABSOLUTE(T) __LW_MOVE(T, shuffle) __LW_MOVE(T, shuffle_xor)
#else
#define __LW_ABSOLUTE(T)
#endif
#ifdef cl_khr_subgroup_shuffle_relative
#define __LW_RELATIVE(T) __LW_MOVE(T, shuffle_up) __LW_MOVE(T, shuffle_down)
#else
#define __LW_RELATIVE(T)
#endif
#define __LW_SCALAR(T) \
  __LW_MOVE(T, broadcast) __LW_ABSOLUTE(T) __LW_RELATIVE(T) \
  __LW_FOLD(T, add) __LW_FOLD(T, min) __LW_FOLD(T, max)
#define __LW_TYPE(T) \
  __LW_SCALAR(T) __LW_MOVE(T##2, broadcast) __LW_MOVE(T##3, broadcast) \
  __LW_MOVE(T##4, broadcast) __LW_MOVE(T##8, broadcast) __LW_MOVE(T##16, broadcast)
__LW_SCALAR(__bf16) __LW_TYPE(float) __LW_TYPE(char) __LW_TYPE(uchar) __LW_TYPE(short)
__LW_TYPE(ushort) __LW_TYPE(int) __LW_TYPE(uint) __LW_TYPE(long) __LW_TYPE(ulong)
#ifdef cl_khr_fp16
__LW_TYPE(half)
#endif
#ifdef cl_khr_fp64
__LW_TYPE(double)
#endif
#endif
#pragma OPENCL EXTENSION all : disable
)";

std::string define(std::string_view name) {
  const std::string macro(name);
  return "#ifndef " + macro + "\n#define " + macro + " 1\n#endif\n";
}

} // namespace

std::string makePrelude(const abi::FeatureSet& features) {
  std::string text = "#pragma clang system_header\n#define __OPENCL_VERSION__ 300\n";
  if (!features.has("__opencl_c_images"))
    text += "#undef __IMAGE_SUPPORT__\n";
  for (const abi::Feature& feature : features.ofKind(abi::FeatureKind::Extension))
    text += define(feature.name);
  // The features that come with an extension are there in every version, like the extension.
  for (const abi::Feature& feature : features.ofKind(abi::FeatureKind::LanguageFeature))
    text += feature.twin.empty()
                ? "#if __OPENCL_C_VERSION__ >= CL_VERSION_2_0\n" + define(feature.name) + "#endif\n"
                : define(feature.name);
  return text.append(lanewiseOpenClHeader).append(declarations);
}

} // namespace lanewise::compiler
