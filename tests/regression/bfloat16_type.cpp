// Everything that SPIR-V and OpenCL C can do with bfloat16, beyond spirv_bfloat16.cpp.
#include "support/api.h"
#include "support/programs.h"
#include "support/short_floats.h"

#include <numeric>
#include <random>

namespace lanewise::test {
namespace {

using Bits = std::vector<uint16_t>;

/// Results %r0 to %r4 of a conversion: no decoration, then RTE, RTZ, RTP and RTN.
constexpr int modeCount = 5;
constexpr Rounding modes[] = {Rounding::Nearest, Rounding::Nearest, Rounding::TowardZero,
                              Rounding::Up, Rounding::Down};

std::string options() {
  const char* text = std::getenv("LANEWISE_TEST_OPTIONS");
  return text ? text : "";
}

/// Gives result n of input i at [i * kernel.results + n], also where the types have `width`
/// elements.
template <typename Out, typename In>
std::vector<Out> evaluate(const Elementwise& kernel, std::vector<In> a, std::vector<In> b = {},
                          size_t width = 1) {
  a.resize((a.size() + width - 1) / width * width);
  b.resize(a.size());
  std::vector<Out> stored(a.size() * kernel.results);
  run(build(programFromModule(assemble(kernel.assembly())), options()), "k", {{a.size() / width}},
      a, b, stored);
  std::vector<Out> results;
  for (size_t i = 0; i < a.size(); ++i)
    for (int n = 0; n < kernel.results; ++n)
      results.push_back(stored[(i / width * kernel.results + n) * width + i % width]);
  return results;
}

Elementwise conversion(const std::string& opcode, const std::string& from, const std::string& to,
                       bool saturate = false) {
  Elementwise kernel{from, to, "", modeCount};
  int index = 0;
  for (const std::string mode : {"", "RTE", "RTZ", "RTP", "RTN"}) {
    const std::string result = "%r" + std::to_string(index++);
    kernel.body.append(result).append(" = ").append(opcode).append(" ").append(to).append(" %a\n");
    if (!mode.empty())
      kernel.decorations.append("OpDecorate " + result).append(" FPRoundingMode " + mode + "\n");
    if (saturate)
      kernel.decorations += "OpDecorate " + result + " SaturatedConversion\n";
  }
  return kernel;
}

/// Checks scalars on all inputs, and vectors on some.
template <typename In>
void expectRounding(const std::string& opcode, const std::string& from, const std::string& to,
                    std::vector<In> inputs, auto exactValue) {
  const ShortFloat& format = to == "%bf" ? bfloat16 : float16;
  for (const std::string suffix : {"", "4"}) {
    const auto results = evaluate<uint16_t>(conversion(opcode, from + suffix, to + suffix), inputs,
                                            {}, suffix.empty() ? 1 : 4);
    for (size_t i = 0; i < inputs.size(); ++i)
      for (int mode = 0; mode < modeCount; ++mode)
        if (!format.same(results[i * modeCount + mode],
                         format.round(exactValue(inputs[i]), modes[mode])))
          FAIL() << opcode << " " << from << suffix << " " << +inputs[i] << ", mode " << mode;
    std::ranges::shuffle(inputs, std::mt19937(1));
    inputs.resize(std::min<size_t>(inputs.size(), 4096));
  }
}

TEST(Conversion, FromWiderTypesInEveryMode) {
  expectRounding("OpFConvert", "%f32", "%bf", bfloat16.hardCases<float>(), std::identity());
  expectRounding("OpFConvert", "%f64", "%bf", bfloat16.hardCases<double>(), std::identity());
}

TEST(Conversion, ToAndFromHalfInEveryMode) {
  expectRounding("OpFConvert", "%f16", "%bf", everyBitPattern(),
                 [](uint16_t bits) { return float16.value(bits); });
  expectRounding("OpFConvert", "%bf", "%f16", everyBitPattern(),
                 [](uint16_t bits) { return bfloat16.value(bits); });
}

template <typename Integer>
class IntegerConversion : public testing::Test {
public:
  const std::string type = "%i" + std::to_string(8 * sizeof(Integer));
  const std::string sign = std::is_signed_v<Integer> ? "S" : "U";
};
using Integers =
    testing::Types<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>;
TYPED_TEST_SUITE(IntegerConversion, Integers);

TYPED_TEST(IntegerConversion, RoundsOnce) {
  std::vector<TypeParam> inputs(sizeof(TypeParam) == 2 ? 1 << 16 : 256);
  std::iota(inputs.begin(), inputs.end(), 0);
  // Each value and each tie has nine significant bits.
  for (size_t shift = 0; shift + 9 <= 8 * sizeof(TypeParam) && sizeof(TypeParam) > 2; ++shift)
    for (uint64_t head = 256; head <= 512; ++head)
      for (const uint64_t value : {(head << shift) - 1, head << shift, (head << shift) + 1})
        inputs.insert(inputs.end(), {TypeParam(value), TypeParam(-value)});
  expectRounding("OpConvert" + this->sign + "ToF", this->type, "%bf", inputs,
                 [](TypeParam value) -> long double { return value; });
}

TYPED_TEST(IntegerConversion, RoundsAndSaturatesEveryValue) {
  using Limits = std::numeric_limits<TypeParam>;
  const Bits inputs = everyBitPattern();
  for (const bool saturate : {false, true}) {
    const auto results = evaluate<TypeParam>(
        conversion("OpConvertFTo" + this->sign, "%bf", this->type, saturate), inputs);
    for (const uint16_t bits : inputs) {
      const double x = bfloat16.value(bits);
      const double whole[] = {std::trunc(x), std::rint(x), std::trunc(x), std::ceil(x),
                              std::floor(x)};
      for (int mode = 0; mode < modeCount; ++mode) {
        const long double expected =
            std::isnan(x) ? 0 : std::clamp<long double>(whole[mode], Limits::min(), Limits::max());
        if ((saturate || expected == whole[mode]) && results[bits * modeCount + mode] != expected)
          FAIL() << x << ", mode " << mode << ", saturate " << saturate;
      }
    }
  }
}

TEST(Conversion, IntelInstructionsAndFunctionsAgreeWithTheType) {
  const auto inputs = bfloat16.hardCases<float>();
  const auto viaSpirv = evaluate<float>({"%f32", "%f32", R"(%bits = OpConvertFToBF16INTEL %i16 %a
                                                            %r0 = OpConvertBF16ToFINTEL %f32 %bits)"},
                                        inputs);
  std::vector<float> viaSource = inputs;
  run(build(R"(kernel void k(global float2* p) {
                 p += get_global_id(0);
                 *p = intel_convert_as_bfloat162_float2(intel_convert_bfloat162_as_ushort2(*p));
               })",
            options()),
      "k", {{inputs.size() / 2}}, viaSource);
  for (size_t i = 0; i < inputs.size(); ++i)
    for (const float result : {viaSpirv[i], viaSource[i]})
      ASSERT_TRUE(bfloat16.same(std::bit_cast<uint32_t>(result) >> 16, bfloat16.round(inputs[i])));
}

/// Partners for everyBitPattern(): near in size, far, or equal.
Bits partners() {
  std::mt19937 random(7);
  Bits values = everyBitPattern();
  for (uint16_t& value : values)
    value ^= random() & std::array{0x81ff, 0x81ff, 0xffff, 0x8000}[random() % 4];
  return values;
}

struct Operation {
  /// With T for the type, and B for as many Booleans.
  std::string instruction;
  std::function<double(float, float)> expected;
  /// How many bfloat steps the result may be from the rounded expectation.
  int tolerance = 0;
};

void expectOperations(const std::vector<Operation>& operations) {
  const Bits a = everyBitPattern();
  const Bits b = partners();
  for (const std::string suffix : {"", "4"}) {
    Elementwise kernel{"%bf" + suffix, "%bf" + suffix, "", int(operations.size())};
    kernel.definitions = "%zero = OpConstantNull " + kernel.in +
                         "\n%one1 = OpConstant %bf !0x3f80\n" +
                         "%one14 = OpConstantComposite %bf4 %one1 %one1 %one1 %one1\n";
    for (int n = 0; n < kernel.results; ++n) {
      const std::string& text = operations[n].instruction;
      const std::string line = text.find(" B ") == std::string::npos
                                   ? "%r# = " + text
                                   : "%t# = " + text + "\n%r# = OpSelect T %t# %one1" +=
                                     suffix + " %zero";
      kernel.body += replaced(line, "#", std::to_string(n)) + "\n";
    }
    kernel.body = replaced(replaced(kernel.body, " T ", " " + kernel.in + " "), " B ",
                           " %bool" + suffix + " ");
    const auto results = evaluate<uint16_t>(kernel, a, b, suffix.empty() ? 1 : 4);
    for (int n = 0; n < kernel.results; ++n)
      for (size_t i = 0; i < a.size(); i += suffix.empty() ? 1 : 13) {
        const uint16_t expected =
            bfloat16.round(operations[n].expected(bfloat16.value(a[i]), bfloat16.value(b[i])));
        const uint16_t actual = results[i * kernel.results + n];
        if (!bfloat16.same(actual, expected) &&
            std::abs(actual - expected) > operations[n].tolerance)
          FAIL() << operations[n].instruction << suffix << std::hex << " of " << a[i] << " and "
                 << b[i] << " gave " << actual << ", not " << expected;
      }
  }
}

#define GIVES(expression)                                                                          \
  []([[maybe_unused]] float x, [[maybe_unused]] float y) -> double { return expression; }

TEST(Arithmetic, IsRoundedAfterEachOperation) {
  expectOperations({{"OpFAdd T %a %b", GIVES(x + y)},
                    {"OpFSub T %a %b", GIVES(x - y)},
                    {"OpFMul T %a %b", GIVES(x * y)},
                    {"OpFDiv T %a %b", GIVES(x / y)},
                    {"OpFAdd T %r2 %a", GIVES(float(bfloat16.value(bfloat16.round(x * y))) + x)},
                    {"OpFRem T %a %b", GIVES(std::fmod(x, y))},
                    {"OpFNegate T %a", GIVES(-x)}});
}

TEST(Arithmetic, Compares) {
  expectOperations({{"OpFOrdLessThan B %a %b", GIVES(x < y)},
                    {"OpFOrdEqual B %a %b", GIVES(x == y)},
                    {"OpFUnordGreaterThan B %a %b", GIVES(!(x <= y))},
                    {"OpUnordered B %a %b", GIVES(std::isunordered(x, y))},
                    {"OpIsNan B %a", GIVES(std::isnan(x))},
                    {"OpIsInf B %a", GIVES(std::isinf(x))},
                    {"OpIsNormal B %a", GIVES(std::isnormal(x))},
                    {"OpSignBitSet B %a", GIVES(std::signbit(x))}});
}

double nextBfloat(float x, float y) {
  if (x == y || std::isunordered(x, y))
    return x == y ? y : NAN;
  return bfloat16.value(
      bfloat16.round(std::nextafter(x, y), x < y ? Rounding::Up : Rounding::Down));
}

TEST(Arithmetic, HasTheStandardFunctions) {
  expectOperations({{"OpExtInst T %std sqrt %a", GIVES(std::sqrt(x))},
                    {"OpExtInst T %std floor %a", GIVES(std::floor(x))},
                    {"OpExtInst T %std fabs %a", GIVES(std::abs(x))},
                    {"OpExtInst T %std copysign %a %b", GIVES(std::copysign(x, y))},
                    {"OpExtInst T %std fma %a %b %a", GIVES(std::fma(x, y, x))},
                    {"OpExtInst T %std fdim %a %b", GIVES(std::fdim(x, y))},
                    {"OpExtInst T %std nextafter %a %b", nextBfloat},
                    {"OpExtInst T %std exp %a", GIVES(std::exp(x)), 1},
                    {"OpExtInst T %std tanh %a", GIVES(std::tanh(x)), 1}});
}

TEST(Arithmetic, HasFunctionsWithSeveralTypesOrResults) {
  const Elementwise kernel{"%bf", "%bf", R"(%r0 = OpExtInst %bf %std fract %a %bAt
                                            %r1 = OpLoad %bf %bAt
                                            %power = OpExtInst %i32 %std ilogb %a
                                            %r2 = OpExtInst %bf %std ldexp %a %power)",
                           3};
  const auto results =
      evaluate<uint16_t>(kernel, Bits{bfloat16.round(6.25), bfloat16.round(-0x1p-20)});
  const double expected[] = {0.25, 6, 25, 0x1.fep-1, -1, -0x1p-40};
  for (size_t i = 0; i < results.size(); ++i)
    EXPECT_EQ(bfloat16.value(results[i]), expected[i]) << i;
}

TEST(Dot, AddsInFloatAndRoundsOnce) {
  const Elementwise kernel{"%bf4", "%bf4", R"(%dot = OpDot %bf %a %b
                                              %r0 = OpCompositeConstruct %bf4 %dot %dot %dot %dot)"};
  const uint16_t one = bfloat16.round(1.0);
  // Rounding after each addition would lose every 1.
  EXPECT_EQ(bfloat16.value(evaluate<uint16_t>(
                kernel, Bits{bfloat16.round(256.0), one, one, bfloat16.round(-3.0)},
                Bits{one, one, one, bfloat16.round(-2.0)}, 4)[0]),
            264);
}

TEST(Copy, KeepsEveryBitOnEveryRoute) {
  const Elementwise kernel{.in = "%bf",
                           .out = "%bf",
                           .body = R"(%passed = OpFunctionCall %bf %throughPrivate %a
                 %generic = OpPtrCastToGeneric %genericPointer %bAt
                 OpStore %generic %passed
                 %sharedAt = OpAccessChain %localPointer %shared %zero
                 %reloaded = OpLoad %bf %generic
                 OpStore %sharedAt %reloaded
                 %fromLocal = OpLoad %bf %sharedAt
                 %vector = OpCompositeInsert %bf4 %fromLocal %constants 2
                 %shuffled = OpVectorShuffle %bf4 %vector %vector 2 1 0 3
                 %first = OpCompositeExtract %bf %shuffled 0
                 %bits = OpBitcast %i16 %first
                 %recast = OpBitcast %bf %bits
                 %negated = OpFNegate %bf %recast
                 %restored = OpFNegate %bf %negated
                 %low = OpUConvert %i8 %bits
                 %small = OpULessThan %bool %low %hundred
                 OpBranchConditional %small %then %merge
                 %then = OpLabel
                 %chosen = OpSelect %bf %small %restored %signalling
                 OpBranch %merge
                 %merge = OpLabel
                 %r0 = OpPhi %bf %chosen %then %restored %entry
                 %r1 = OpCompositeExtract %bf %shuffled 1
                 %tableAt = OpAccessChain %constantPointer %table %zero
                 %r2 = OpLoad %bf %tableAt
                 %r3 = OpCopyObject %bf %tunable)",
                           .results = 4,
                           .decorations = "OpDecorate %tunable SpecId 3",
                           .definitions = R"(%zero = OpConstant %i32 0
                        %two = OpConstant %i32 2
                        %hundred = OpConstant %i8 100
                        %signalling = OpConstant %bf !0x7f81
                        %tiny = OpConstant %bf !0x8001
                        %tunable = OpSpecConstant %bf !0x3f80
                        %constants = OpConstantComposite %bf4 %tiny %signalling %tiny %tiny
                        %pair = OpTypeArray %bf %two
                        %pairValue = OpConstantComposite %pair %tiny %signalling
                        %record = OpTypeStruct %i8 %bf
                        %localPair = OpTypePointer Workgroup %pair
                        %constantPair = OpTypePointer UniformConstant %pair
                        %localPointer = OpTypePointer Workgroup %bf
                        %constantPointer = OpTypePointer UniformConstant %bf
                        %genericPointer = OpTypePointer Generic %bf
                        %recordPointer = OpTypePointer Function %record
                        %unary = OpTypeFunction %bf %bf
                        %shared = OpVariable %localPair Workgroup
                        %table = OpVariable %constantPair UniformConstant %pairValue
                        %throughPrivate = OpFunction %bf DontInline %unary
                        %given = OpFunctionParameter %bf
                        %start = OpLabel
                        %slot = OpVariable %recordPointer Function
                        %made = OpCompositeConstruct %record %hundred %given
                        OpStore %slot %made
                        %loaded = OpLoad %record %slot
                        %field = OpCompositeExtract %bf %loaded 1
                        OpReturnValue %field
                        OpFunctionEnd)"};
  Program program = programFromModule(assemble(kernel.assembly()));
  const uint16_t tuned = 0xff85;
  check(clSetProgramSpecializationConstant(program.get(), 3, sizeof tuned, &tuned));
  const Bits inputs = everyBitPattern();
  std::vector<std::array<uint16_t, 4>> results(inputs.size());
  run(build(std::move(program), options()), "k", {{inputs.size()}, {1}}, inputs, Bits(inputs),
      results);
  for (const uint16_t bits : inputs)
    ASSERT_EQ(results[bits], (std::array<uint16_t, 4>{bits, 0x7f81, 0x8001, tuned}));
}

TEST(OpenClC, HasTheTypeAndSubGroupFunctionsOnIt) {
  const Program program = build(R"(
    #ifndef cl_lanewise_bfloat16
    #error
    #endif
    typedef __bf16 bfloat4 __attribute__((ext_vector_type(4)));
    typedef struct { char tag; __bf16 scale; } Settings;
    global __bf16 offset = 1.0f;
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void k(global const __bf16* in, global bfloat4* out, Settings settings) {
      __bf16 x = in[get_global_id(0)];
      out[get_global_id(0)] = (bfloat4)(x * settings.scale + offset, sub_group_shuffle_xor(x, 1),
                                        sub_group_broadcast(x, 3), sub_group_reduce_max(x));
    })",
                                "-cl-std=CL3.0 " + options());
  const Bits inputs = everyBitPattern();
  std::vector<std::array<uint16_t, 4>> results(inputs.size());
  run(program, "k", {{inputs.size()}, {64}}, inputs, results,
      std::array<uint16_t, 2>{0, bfloat16.round(3.0)});
  for (const uint16_t bits : inputs) {
    const double product = bfloat16.value(bfloat16.round(bfloat16.value(bits) * 3));
    ASSERT_TRUE(bfloat16.same(results[bits][0], bfloat16.round(product + 1))) << bits;
    ASSERT_EQ(results[bits][1], bits ^ 1);
    ASSERT_EQ(results[bits][2], (bits & ~7) + 3);
    if (!bfloat16.isNan(bits | 7)) {
      ASSERT_EQ(results[bits][3], bits & ShortFloat::signBit ? bits & ~7 : bits | 7);
    }
  }
}

} // namespace
} // namespace lanewise::test
