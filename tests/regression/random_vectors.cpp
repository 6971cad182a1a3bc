// Compares vector code with the width-1 code of -cl-opt-disable, on random arithmetic and
// conversions among the vector types of OpenCL C.
#include "support/harness.h"
#include "support/random_kernel.h"

#include <algorithm>
#include <random>
#include <regex>

using namespace lanewise::test;

namespace {

using Choices = std::vector<std::string>;

const Choices integers{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"};
const Choices reals{"half", "float", "double"};

// `a` is assigned and `b` is of the same type. `c` is of another one. No result depends on the sign
// of a zero or the bits of a NaN, and no signed integer overflows.
const Choices anyOperations{
    "convert_$T$N$MODE(c)", "convert_$T$N$MODE(c)", "a < b ? convert_$T$N$MODE(c) : b",
    "any(a > b) ? a : b",   "a.$SWIZZLE",           "($T$N)(b.y)"};
const Choices integerOperations{"a ^ b >> ($T)3", "add_sat(a, b)", "sub_sat(a, b)",
                                "mul_hi(a, b)",   "rotate(a, b)",  "min(a, b)",
                                "rhadd(a, b)",    "a / ($T)7",     "a % (b & ($T)63 | ($T)1)",
                                "clz(a) ^ b",     "popcount(a)",   "select(a, b, a > ~b)"};
const Choices realOperations{
    "a * b + a", "a - b",       "fmax(a, b)",         "a / (fabs(b) + 1)",
    "floor(a)",  "exp(a / 64)", "rsqrt(fabs(a) + 1)", "isnan(a) || isinf(b) ? 1 : b"};
const Choices guards{
    "", "", "", "if (i % 3 != 0) ", "if (a.x > b.y) ", "for (uint k = 0; k < i % 3; ++k) "};

class Generator {
public:
  explicit Generator(uint32_t seed) : random_(seed), count_(pick({"2", "3", "3", "4", "8", "16"})) {
    for (std::string& type : types_)
      type = pick(random_() % 2 ? integers : reals);
  }

  std::string kernel() {
    std::string text = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                       "kernel void mix(global uchar* out, global const short* in, uint items) {\n"
                       "uint i = get_global_id(0);\nif (i >= items) return;\n";
    for (const size_t own : {0, 1})
      text += expand("$T$N a = convert_$T$N(vload$N(i, in)), b = convert_$T$N(vload$N(i + 1, in));",
                     own);
    for (size_t statements = 1 + random_() % 5; statements > 0; --statements) {
      const size_t own = random_() % 2;
      const Choices& typed = isReal(own) ? realOperations : integerOperations;
      text +=
          expand(pick(guards) + "a = " + pick(random_() % 2 ? anyOperations : typed) + ";", own);
    }
    for (const size_t own : {0, 1})
      text += expand(std::string("vstore$N(") + (isReal(own) ? "isnan(a) ? 0 : a + 0" : "a") +
                         ", i, (global $T*)(out + " + std::to_string(128 * own) + " * items));",
                     own);
    return text + "}";
  }

private:
  std::string pick(const Choices& choices) { return choices[random_() % choices.size()]; }
  bool isReal(size_t variable) const { return std::ranges::count(reals, types_[variable]) != 0; }

  std::string expand(std::string text, size_t own) {
    std::string swizzle = "s";
    for (int element = 0; element < std::stoi(count_); ++element)
      swizzle += "0123456789abcdef"[random_() % std::stoi(count_)];
    const std::string mode = (isReal(own) ? "" : "_sat") + pick({"", "_rte", "_rtz", "_rtp"});
    const std::pair<const char*, std::string> replacements[] = {
        {R"(\ba\b)", "a" + std::to_string(own)},
        {R"(\bb\b)", "b" + std::to_string(own)},
        {R"(\bc\b)", "a" + std::to_string(1 - own)},
        {R"(\$T)", types_[own]},
        {R"(\$N)", count_},
        {R"(\$MODE)", mode},
        {R"(\$SWIZZLE)", swizzle}};
    for (const auto& [pattern, replacement] : replacements)
      text = std::regex_replace(text, std::regex(pattern), replacement);
    return text + "\n";
  }

  std::mt19937 random_;
  std::string count_;
  std::array<std::string, 2> types_;
};

class RandomVectors : public testing::TestWithParam<uint32_t> {};

TEST_P(RandomVectors, VectorCodeMatchesScalarCode) {
  constexpr cl_uint items = 500;
  const std::string source = Generator(GetParam()).kernel();
  std::vector<cl_short> in(16 * (items + 1));
  std::ranges::generate(in, std::mt19937(GetParam()));
  auto resultWith = [&](const std::string& options) {
    std::vector<cl_uchar> out(256 * items);
    run(build(source, options), "mix", {{512}}, out, in, items);
    return out;
  };
  EXPECT_TRUE(resultWith("-w") == resultWith("-w -cl-opt-disable")) << source;
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomVectors, testing::ValuesIn(testSeeds(60)),
                         testing::PrintToStringParamName());

} // namespace
