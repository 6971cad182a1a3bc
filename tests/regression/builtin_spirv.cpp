// SPIR-V's instructions reach the same built-in functions as OpenCL C's calls. SPIR-V's integers
// have no sign, so it is the signed and unsigned variants that could be mixed up.
#include "support/programs.h"

#include <algorithm>
#include <random>

using namespace lanewise::test;

namespace {

struct Case {
  /// Instructions that compute the integer %r#, or the float %real#, from %a and %b or from %x and
  /// %y. # stands for the number of the case.
  std::string spirv;
  /// The same in OpenCL C, where the integers are a and b if unsigned, and s and t if signed.
  std::string expression;
  std::string decorations;
};

const Case cases[] = {
    {"%r# = OpExtInst %i32 %std s_abs %a", "abs(s)"},
    {"%r# = OpExtInst %i32 %std u_abs %a", "a"},
    {"%r# = OpExtInst %i32 %std s_min %a %b", "min(s, t)"},
    {"%r# = OpExtInst %i32 %std u_min %a %b", "min(a, b)"},
    {"%r# = OpExtInst %i32 %std s_hadd %a %b", "hadd(s, t)"},
    {"%r# = OpExtInst %i32 %std u_mad_sat %a %b %a", "mad_sat(a, b, a)"},
    {"%r# = OpExtInst %i32 %std s_mul_hi %a %b", "mul_hi(s, t)"},
    {"%r# = OpExtInst %i32 %std ilogb %x", "ilogb(x)"},
    {"%p# = OpIAddCarry %pair %a %b\n%r# = OpCompositeExtract %i32 %p# 1", "a + b < a"},
    {"%p# = OpISubBorrow %pair %a %b\n%r# = OpCompositeExtract %i32 %p# 0", "a - b"},
    {"%p# = OpUMulExtended %pair %a %b\n%r# = OpCompositeExtract %i32 %p# 1", "mul_hi(a, b)"},
    {"%p# = OpSMulExtended %pair %a %b\n%r# = OpCompositeExtract %i32 %p# 1", "mul_hi(s, t)"},
    {"%r# = OpSatConvertSToU %i32 %a", "convert_uint_sat(s)"},
    {"%r# = OpSatConvertUToS %i32 %a", "convert_int_sat(a)"},
    {"%r# = OpConvertFToU %i32 %x", "convert_uint_sat_rtp(x)",
     "OpDecorate %r# SaturatedConversion\nOpDecorate %r# FPRoundingMode RTP\n"},
    {"%real# = OpConvertUToF %f32 %a", "convert_float_rtz(a)",
     "OpDecorate %real# FPRoundingMode RTZ\n"},
    {"%r# = OpBitCount %i32 %a", "popcount(a)"},
    {"%c# = OpSignBitSet %bool %x\n%r# = OpSelect %i32 %c# %a %b", "s < 0 ? a : b"},
    {"%real# = OpExtInst %f32 %std fmin_common %x %y", "min(x, y)"},
    {"%real# = OpExtInst %f32 %std fclamp %x %unit %one", "clamp(x, 0x1p-28f, 1.0f)"},
    {"%real# = OpFRem %f32 %x %y", "fmod(x, y)"},
    {"%real# = OpExtInst %f32 %std sin %x", "sin(x)"},
    {"%real# = OpExtInst %f32 %std native_cos %x", "native_cos(x)"},
    {"%real# = OpExtInst %f32 %std ldexp %x %b", "ldexp(x, t)"},
    {"%real# = OpExtInst %f32 %std fmax_common %x %y", "max(x, y)"},
    {"%v# = OpCompositeConstruct %f324 %x %y %y %x\n%real# = OpExtInst %f32 %std length %v#",
     "length((float4)(x, y, y, x))"},
    {"%h# = OpFConvert %f16 %x\n%t# = OpExtInst %f16 %std tanh %h#\n%real# = OpFConvert %f32 %t#",
     "(float)tanh((half)x)"},
};

TEST(SpirvBuiltins, MatchOpenClC) {
  Elementwise module{"%i32", "%i32", R"(
    %wideX = OpConvertSToF %f32 %a
    %x = OpFMul %f32 %wideX %unit
    %wideY = OpConvertSToF %f32 %b
    %y = OpFMul %f32 %wideY %unit
  )",
                     std::size(cases)};
  module.definitions = "%pair = OpTypeStruct %i32 %i32\n%unit = OpConstant %f32 0x1p-28\n"
                       "%one = OpConstant %f32 1\n";
  std::string source = R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global uint* as, global uint* bs, global uint* out) {
      uint a = as[get_global_id(0)], b = bs[get_global_id(0)];
      int s = a, t = b;
      float x = s * 0x1p-28f, y = t * 0x1p-28f;
      out += COUNT * get_global_id(0);)";
  for (size_t index = 0; index < std::size(cases); ++index) {
    std::string lines = cases[index].spirv + "\n";
    if (lines.find("%r#") == std::string::npos)
      lines += "%r# = OpBitcast %i32 %real#\n";
    module.body += replaced(lines, "#", std::to_string(index));
    module.decorations += replaced(cases[index].decorations, "#", std::to_string(index));
    source += "*out++ = as_uint(" + cases[index].expression + ");\n";
  }

  std::mt19937 random(std::size(cases)); // NOLINT(bugprone-random-generator-seed)
  std::vector<uint32_t> a(101), b(a);
  std::ranges::generate(a, std::ref(random));
  std::ranges::generate(b, std::ref(random));
  std::vector<uint32_t> results(a.size() * std::size(cases)), expected(results);
  run(build(programFromModule(assemble(module.assembly()))), "k", {{a.size()}}, a, b, results);
  run(build(source + "}", "-DCOUNT=" + std::to_string(std::size(cases))), "k", {{a.size()}}, a, b,
      expected);
  for (size_t index = 0; index < results.size(); ++index)
    ASSERT_EQ(results[index], expected[index]) << cases[index % std::size(cases)].spirv;
}

TEST(SpirvBuiltins, CombineVectorsOfBooleansAcrossASubGroup) {
  Elementwise module{"%i324", "%i324", R"(
    %equal = OpIEqual %bool4 %a %b
    %odd = OpGroupNonUniformLogicalXor %bool4 %subGroup InclusiveScan %equal
    %all = OpGroupNonUniformLogicalAnd %bool4 %subGroup InclusiveScan %odd
    %r0 = OpSelect %i324 %all %a %none)"};
  module.definitions = "%subGroup = OpConstant %i32 3\n%none = OpConstantNull %i324";
  const std::string assembly =
      replaced(module.assembly(), "OpCapability Kernel",
               "OpCapability Kernel\nOpCapability GroupNonUniformArithmetic");
  const std::vector<int> a{1, 2, 3, 4, 5, 6, 7, 8};
  const std::vector<int> b{1, 2, 0, 0, 5, 0, 7, 0};
  std::vector<int> out(8);
  run(build(programFromModule(assemble(assembly, "1.3"))), "k", {{2}, {2}}, a, b, out);
  EXPECT_EQ(out, (std::vector{1, 2, 0, 0, 0, 6, 0, 0}));
}

TEST(SpirvBuiltins, CopyIntoAVariableThatTheBackEndDeclaredTooShort) {
  Elementwise module{"%i32", "%i32", R"(
    %short = OpVariable %privateInteger Function
    OpCopyMemorySized %short %as %sixteen
    %own = OpPtrAccessChain %privateInteger %short %b
    %r0 = OpLoad %i32 %own)"};
  module.definitions =
      "%sixteen = OpConstant %i64 16\n%privateInteger = OpTypePointer Function %i32";
  const std::vector<int> values{10, 20, 30, 40};
  const std::vector<int> indices{3, 2, 1, 0};
  std::vector<int> out(4);
  run(build(programFromModule(assemble(module.assembly()))), "k", {{4}}, values, indices, out);
  EXPECT_EQ(out, (std::vector{40, 30, 20, 10}));
}

TEST(SpirvBuiltins, CopyWithACountNarrowerThanSizeT) {
  Elementwise module{"%i32", "%i32", R"(
    %first = OpBitcast %localInteger %staged
    %event = OpGroupAsyncCopy %Event %two %first %as %four %two %noEvent
    OpControlBarrier %two %two %localMemory
    %own = OpPtrAccessChain %localInteger %first %i
    %r0 = OpLoad %i32 %own)"};
  module.definitions = R"(
    %two = OpConstant %i32 2
    %four = OpConstant %i32 4
    %localMemory = OpConstant %i32 0x110
    %Event = OpTypeEvent
    %noEvent = OpConstantNull %Event
    %array = OpTypeArray %i32 %four
    %localArray = OpTypePointer Workgroup %array
    %localInteger = OpTypePointer Workgroup %i32
    %staged = OpVariable %localArray Workgroup)";
  const std::vector<int> in = {1, 2, 3, 4, 5, 6, 7, 8};
  std::vector<int> out(4);
  run(build(programFromModule(assemble(module.assembly(), "1.2"))), "k", {{4}, {4}}, in, in, out);
  EXPECT_EQ(out, (std::vector{1, 3, 5, 7}));
}

} // namespace
