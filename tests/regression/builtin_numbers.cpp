// Conversions, integer functions and the functions that move or compare vector elements.
#include "support/harness.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

using namespace lanewise::test;

namespace {

/// Holds every value of every OpenCL C scalar type.
using Exact = long double;
using Wide = __int128;

struct Type {
  std::string name;
  int bits;
  bool isSigned;
  /// 0 for an integer type.
  int digits = 0;

  int maxExponent() const { return (1 << (bits - digits - 1)) - 1; }
  Wide lowest() const { return isSigned ? -(Wide(1) << (bits - 1)) : 0; }
  Wide highest() const { return (Wide(1) << (bits - isSigned)) - 1; }
  Wide wrap(Wide value) const { return ((value - lowest()) & (highest() - lowest())) + lowest(); }
  Wide saturate(Wide value) const { return std::clamp(value, lowest(), highest()); }

  /// Kernels keep each value in the low bytes of a ulong.
  Exact decode(uint64_t slot) const {
    if (!digits)
      return wrap(slot);
    return bits == 16   ? Exact(std::bit_cast<_Float16>(uint16_t(slot)))
           : bits == 32 ? std::bit_cast<float>(uint32_t(slot))
                        : std::bit_cast<double>(slot);
  }
};

const std::vector<Type> integers = {{"char", 8, true},     {"uchar", 8, false}, {"short", 16, true},
                                    {"ushort", 16, false}, {"int", 32, true},   {"uint", 32, false},
                                    {"long", 64, true},    {"ulong", 64, false}};
const std::vector<Type> floats = {
    {"half", 16, true, 11}, {"float", 32, true, 24}, {"double", 64, true, 53}};

/// Long runs of equal bits make ties, carries and values at the ends of a range.
std::vector<uint64_t> samples(const Type& type, unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<uint64_t> slots(1501);
  for (uint64_t& slot : slots) {
    slot = random() % 4 ? 0 : random();
    for (int flips = random() % 4; flips > 0; --flips)
      slot ^= ~0ull << random() % type.bits;
    if (type.digits > 11 && random() % 2) {
      const uint64_t exponent = type.maxExponent() - 30 + random() % 100;
      slot &= ~(uint64_t(2 * type.maxExponent() + 1) << (type.digits - 1));
      slot |= exponent << (type.digits - 1);
    }
  }
  return slots;
}

/// Evaluates expressions in x, y and z. Result `index` of each sample is at index * count + sample.
std::vector<uint64_t> evaluate(const Type& type,
                               const std::vector<std::pair<std::string, std::string>>& typedCalls) {
  std::string source = R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void test(global ulong* out, global ulong* xs, global ulong* ys, global ulong* zs) {
      size_t i = get_global_id(0);
      T x = *(global T*)(xs + i), y = *(global T*)(ys + i), z = *(global T*)(zs + i);)";
  for (const auto& [result, call] : typedCalls) {
    source += "*(global " + result + "*)(out + i) = ";
    source += call + "; out += get_global_size(0);\n";
  }
  const std::vector<uint64_t> x = samples(type, 1);
  std::vector<uint64_t> results(x.size() * typedCalls.size());
  run(build(source + "}", "-DT=" + type.name), "test", {{x.size()}}, results, x, samples(type, 2),
      samples(type, 3));
  return results;
}

Exact roundToInteger(Exact value, const std::string& mode) {
  return mode == "_rte"   ? std::rint(value)
         : mode == "_rtz" ? std::trunc(value)
         : mode == "_rtp" ? std::ceil(value)
                          : std::floor(value);
}

Exact convert(Exact value, const Type& to, const std::string& mode) {
  if (!to.digits)
    return std::isnan(value)
               ? 0
               : std::clamp<Exact>(roundToInteger(value, mode), to.lowest(), to.highest());
  if (!std::isfinite(value))
    return value;
  const int unit = std::max(std::ilogb(value), 1 - to.maxExponent()) - (to.digits - 1);
  const Exact rounded = std::ldexp(roundToInteger(std::ldexp(value, -unit), mode), unit);
  const Exact largest = std::ldexp(2 - std::ldexp(1.0L, 1 - to.digits), to.maxExponent());
  if (std::abs(rounded) <= largest)
    return rounded;
  const bool overflows = roundToInteger(std::copysign(0.75L, value), mode) != 0;
  return std::copysign(overflows ? INFINITY : largest, value);
}

TEST(Conversions, RoundAndSaturateBetweenAllTypes) {
  std::vector<Type> types = integers;
  types.insert(types.end(), floats.begin(), floats.end());
  const std::string modes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
  for (const Type& from : types) {
    std::vector<std::pair<std::string, std::string>> calls;
    for (const Type& to : types)
      for (const std::string& mode : modes)
        calls.emplace_back(to.name,
                           "convert_" + to.name + (to.digits ? "" : "_sat") + mode + "(x)");
    const std::vector<uint64_t> results = evaluate(from, calls);
    const std::vector<uint64_t> inputs = samples(from, 1);
    for (size_t index = 0; index < results.size(); ++index) {
      const size_t call = index / inputs.size();
      const Exact input = from.decode(inputs[index % inputs.size()]);
      const Exact expected = convert(input, types[call / 4], modes[call % 4]);
      const Exact result = types[call / 4].decode(results[index]);
      ASSERT_TRUE(result == expected || (std::isnan(result) && std::isnan(expected)))
          << calls[call].second << " of " << from.name << std::hexfloat << " " << input << " is "
          << result << ", not " << expected;
    }
  }
}

struct IntegerFunction {
  const char* call;
  Wide (*reference)(const Type& type, Wide x, Wide y, Wide z);
};

#define REFERENCE(...)                                                                             \
  []([[maybe_unused]] const Type& type, Wide x, [[maybe_unused]] Wide y,                           \
     [[maybe_unused]] Wide z) -> Wide { return __VA_ARGS__; }

uint64_t unsignedBits(const Type& type, Wide x) {
  return x & (type.highest() - type.lowest());
}

Wide highHalf(const Type& type, Wide x, Wide y) {
  return Wide(static_cast<unsigned __int128>(x) * y >> type.bits);
}

Wide saturatedMultiplyAdd(const Type& type, Wide x, Wide y, Wide z) {
  return Exact(x) * Exact(y) > 0x1p100L ? type.highest() : type.saturate(x * y + z);
}

Wide rotated(const Type& type, Wide x, int count) {
  return Wide(unsignedBits(type, x)) << count | Wide(unsignedBits(type, x)) >> (type.bits - count);
}

const IntegerFunction integerFunctions[] = {
    {"abs(x)", REFERENCE(x < 0 ? -x : x)},
    {"abs_diff(x, y)", REFERENCE(x < y ? y - x : x - y)},
    {"add_sat(x, y)", REFERENCE(type.saturate(x + y))},
    {"sub_sat(x, y)", REFERENCE(type.saturate(x - y))},
    {"hadd(x, y)", REFERENCE((x + y) >> 1)},
    {"rhadd(x, y)", REFERENCE((x + y + 1) >> 1)},
    {"clamp(x, min(y, z), max(y, z))", REFERENCE(std::clamp(x, std::min(y, z), std::max(y, z)))},
    {"clz(x)", REFERENCE(type.bits - std::bit_width(unsignedBits(type, x)))},
    {"popcount(x)", REFERENCE(std::popcount(unsignedBits(type, x)))},
    {"mul_hi(x, y)", REFERENCE(highHalf(type, x, y))},
    {"mad_hi(x, y, z)", REFERENCE(highHalf(type, x, y) + z)},
    {"mad_sat(x, y, z)", REFERENCE(saturatedMultiplyAdd(type, x, y, z))},
    {"rotate(x, y)", REFERENCE(rotated(type, x, y&(type.bits - 1)))},
    {"bitselect(x, y, z)", REFERENCE((x & ~z) | (y & z))},
    {"select(x, y, z)", REFERENCE(z ? y : x)},
    {"bitfield_extract_unsigned(x, y & 3, z & 3)", REFERENCE(x >> (y & 3) & ((1 << (z & 3)) - 1))},
    {"bitfield_extract_signed(x, 0, 8 * sizeof x)", REFERENCE(x)},
    {"bitfield_insert(x, y, 3, 4)", REFERENCE((x & ~0x78) | (y & 15) << 3)},
};

TEST(IntegerFunctions, MatchWideArithmetic) {
  for (const Type& type : integers) {
    std::vector<std::pair<std::string, std::string>> calls;
    for (const IntegerFunction& function : integerFunctions)
      calls.emplace_back("T", function.call);
    const std::vector<uint64_t> results = evaluate(type, calls);
    const std::vector<uint64_t> x = samples(type, 1), y = samples(type, 2), z = samples(type, 3);
    for (size_t index = 0; index < results.size(); ++index) {
      const IntegerFunction& function = integerFunctions[index / x.size()];
      const size_t sample = index % x.size();
      const Wide expected = function.reference(type, type.wrap(x[sample]), type.wrap(y[sample]),
                                               type.wrap(z[sample]));
      ASSERT_EQ(results[index], unsignedBits(type, expected))
          << function.call << " of " << type.name << std::hex << " " << x[sample] << ", "
          << y[sample] << ", " << z[sample];
    }
  }
}

/// Checks conditions in OpenCL C. `one` is a float that the compiler can't see through.
void expectTrue(const std::string& declarations, const std::vector<std::string>& conditions) {
  std::string source = R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void test(global int* out, float one) {)";
  source += declarations;
  for (const std::string& condition : conditions)
    source += "*out++ = " + condition + ";\n";
  const Program program = build(source + "}", "-cl-std=CL3.0");
  std::vector<int> truths(conditions.size());
  run(program, "test", {{1}}, truths, 1.0f);
  for (size_t index = 0; index < truths.size(); ++index)
    EXPECT_EQ(truths[index], 1) << conditions[index];
}

TEST(VectorFunctions, WorkOnEachElement) {
  expectTrue("float4 v = (float4)(0, 1, -2.5f, INFINITY) * one, whole; int4 exponents;",
             {"all(isinf(v) == (int4)(0, 0, 0, -1))", "isless(v.x, v.y)",
              "all(signbit(convert_half4(v)) == (short4)(0, 0, -1, 0))",
              "all(isnormal(convert_double4(v)) == (long4)(0, -1, -1, 0))",
              "all(select(v, -v, (int4)(1, -1, 1, 1)).yz == (float2)(-1, -2.5f))",
              "all(shuffle2(v, 2 * v, (uint2)(9, 6)) == (float2)(1, -5))",
              "all(fmax(v, 0.5f).xyz == (float3)(0.5f, 1, 0.5f))",
              "all(step(0.5f, v) == (float4)(0, 1, 0, 1))", "all(ldexp(v, 2) == 4 * v)",
              "fract(v, &whole).z == 0.5f && whole.z == -3",
              "frexp(v, &exponents).z == -0.625f && exponents.z == 2",
              "all(upsample((short2)(-1, one), (ushort2)(2, 3)) == (int2)(-65534, 65539))",
              "dot((char4)(-1, 2, 3, one), (uchar4)(255, 1, 1, 1)) == -249",
              "dot_acc_sat_4x8packed_uu_uint(~0u, one, ~0u - 5) == ~0u"});
}

TEST(VectorFunctions, LoadAndStoreAtElementAlignment) {
  expectTrue("float a[9] = {0, one, 2, 3, 4, 5, 6, 7, 8}; half h[8];",
             {"all(vload3(1, a + 1) == (float3)(4, 5, 6))",
              "(vstore3((float3)9, 1, a), a[2] == 2 && a[5] == 9 && a[6] == 6)",
              "(vstorea_half3_rtp((float3)(one + 0x1p-20f), 1, h), h[4] == 0x1.004p0h)",
              "(vstore_half(one + 0x1p-11 + 0x1p-40, 0, h), vload_half(0, h) == 0x1.004p0f)"});
}

TEST(CompilerBuiltins, NeedNoCLibrary) {
  expectTrue("float x = 2.5f * one; int exponent;",
             {"__builtin_sinf(x) == sin(x)", "__builtin_pow(x, x) == pow((double)x, (double)x)",
              "__builtin_fmodf(8, x) == 0.5f", "__builtin_roundf(x) == 3",
              "__builtin_powif(x, 2 * one) == pown(x, (int)(2 * one))",
              "__builtin_frexpf(x, &exponent) == 0.625f && exponent == 2",
              "all(__builtin_elementwise_exp2((half2)(one, 3)) == (half2)(2, 8))"});
}

TEST(GeometricFunctions, SurviveHugeAndTinyVectors) {
  expectTrue("float2 v = (float2)(3, 4) * one;",
             {"length(v * 0x1p120f) == 0x5p120f", "length(v * 0x1p-140f) == 0x5p-140f",
              "distance(convert_half2(v) * 1024, (half2)0) == 5120",
              "distance(normalize(v * 0x1p120f), v / 5) < 1e-7f",
              "all(normalize((float2)(-INFINITY, one)) == (float2)(-1, 0))",
              "normalize((float2)(0x1p-40f, 0x1p80f) * one).x == 0x1p-120f",
              "all(normalize(0 * v) == 0)", "dot(v, v) == 25",
              "all(cross((float3)(one, 0, 0), (float3)(0, 1, 0)) == (float3)(0, 0, 1))"});
}

} // namespace
