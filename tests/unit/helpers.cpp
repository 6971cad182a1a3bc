// The conversion helpers, called through the JIT's symbol table as generated code calls them.
#include "CL/jit/narrow_float.h"
#include "CL/jit/runtime_symbols.h"
#include "support/short_floats.h"

#include <gtest/gtest.h>

#include <random>

namespace lanewise::test {
namespace {

template <typename Result, typename Argument>
auto helper(std::string_view name) {
  for (const jit::RuntimeSymbol& symbol : jit::runtimeSymbols())
    if (symbol.name == name)
      return reinterpret_cast<Result (*)(Argument)>(const_cast<void*>(symbol.address));
  throw std::runtime_error(std::string(name) + " is missing");
}

/// Counts the inputs on which a narrowing helper and the reference differ.
template <typename Real>
struct Comparison {
  Comparison(std::string_view name, const ShortFloat& format)
      : narrow(helper<float, Real>(name)), format(format) {}
  ~Comparison() { EXPECT_EQ(wrong, 0U); }

  void check(Real input) {
    const uint16_t actual = std::bit_cast<uint32_t>(narrow(input));
    if (!format.same(actual, format.round(input)) && wrong++ == 0)
      ADD_FAILURE() << std::hexfloat << input << " gave " << std::hex << actual;
  }

  float (*narrow)(Real);
  const ShortFloat& format;
  uint64_t wrong = 0;
};

template <typename Real>
void checkHardCases(std::string_view name, const ShortFloat& format) {
  Comparison<Real> comparison(name, format);
  for (const Real input : format.hardCases<Real>())
    comparison.check(input);
}

/// A third are any bits at all, a third are in range, and a third are a few bits from a tie.
void checkRandomDoubles(std::string_view name, const ShortFloat& format, uint64_t count) {
  Comparison<double> comparison(name, format);
  std::mt19937_64 random(1);
  for (uint64_t trial = 0; trial < count; ++trial) {
    const auto tie = std::bit_cast<uint64_t>(format.tieAbove(random() % format.infinity));
    const int64_t distance = int64_t(random()) >> (trial % 3 == 1 ? 16 : 30 + random() % 34);
    comparison.check(
        std::bit_cast<double>(trial % 3 == 0 ? random() : (tie + distance) | random() << 63));
  }
}

TEST(Helpers, RoundAroundEveryValueAndTie) {
  checkHardCases<float>("__truncsfbf2", bfloat16);
  checkHardCases<double>("__truncdfbf2", bfloat16);
  checkHardCases<float>("__truncsfhf2", float16);
  checkHardCases<double>("__truncdfhf2", float16);
}

TEST(Helpers, RoundRandomDoubles) {
  checkRandomDoubles("__truncdfbf2", bfloat16, 300'000);
  checkRandomDoubles("__truncdfhf2", float16, 300'000);
}

TEST(Helpers, ExtendEveryHalf) {
  const auto extend = helper<float, float>("__extendhfsf2");
  for (const uint16_t bits : everyBitPattern()) {
    const double actual = extend(std::bit_cast<float>(0x12340000 | bits));
    ASSERT_TRUE(float16.isNan(bits) ? std::isnan(actual) : actual == float16.value(bits)) << bits;
    ASSERT_EQ(std::signbit(actual), bits >= ShortFloat::signBit);
  }
}

constexpr abi::NarrowFloat e4m3{"e4m3", 4, 3, abi::Specials::OnlyNan};
constexpr abi::NarrowFloat e5m2{"e5m2", 5, 2, abi::Specials::Ieee};

template <const abi::NarrowFloat& format>
void checkRow(float smallest, float largest) {
  const auto widen = jit::floatFromNarrow<format>;
  const auto narrow = jit::narrowFromFloat<format>;
  EXPECT_EQ(widen(1), smallest);
  EXPECT_EQ(widen(format.largestFinite()), largest);
  EXPECT_EQ(narrow(2 * largest), format.overflow());
  EXPECT_EQ(std::isinf(widen(format.overflow())), format.hasInfinity());
  EXPECT_TRUE(std::isnan(widen(narrow(NAN))));
  for (uint32_t bits = 0; bits < format.largestFinite(); ++bits) {
    ASSERT_EQ(narrow(-widen(bits)), bits | format.signBit());
    ASSERT_EQ(narrow((double{widen(bits)} + widen(bits + 1)) / 2), bits + bits % 2);
  }
}

TEST(NarrowFloats, NeedOnlyARowOfTheTable) {
  checkRow<abi::float16>(0x1p-24F, 65504);
  checkRow<abi::bfloat16>(0x1p-133F, 0x1.fep127F);
  checkRow<e4m3>(0x1p-9F, 448);
  checkRow<e5m2>(0x1p-16F, 57344);
}

TEST(Slow, EveryFloatRoundsToBfloat16) {
  Comparison<float> comparison("__truncsfbf2", bfloat16);
  for (uint64_t bits = 0; bits <= UINT32_MAX; ++bits)
    comparison.check(std::bit_cast<float>(uint32_t(bits)));
}

TEST(Slow, AHundredMillionDoublesRoundToBfloat16) {
  checkRandomDoubles("__truncdfbf2", bfloat16, 100'000'000);
}

} // namespace
} // namespace lanewise::test
