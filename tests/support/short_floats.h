// A reference for the 16-bit floating-point types. It shares no method with the driver: it looks up
// a value's two neighbours in a table, and measures which is nearer.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lanewise::test {

enum class Rounding : uint8_t { Nearest, TowardZero, Up, Down };

class ShortFloat {
public:
  static constexpr uint16_t signBit = 0x8000;

  ShortFloat(int fractionBits, int bias)
      : infinity(0x7fff >> fractionBits << fractionBits), values_(infinity + 1) {
    const int one = 1 << fractionBits;
    for (int bits = 0; bits <= infinity; ++bits) {
      const int exponent = bits / one;
      values_[bits] = std::ldexp(bits % one + (exponent > 0 ? one : 0),
                                 std::max(exponent, 1) - bias - fractionBits);
    }
  }

  bool isNan(uint16_t bits) const { return (bits & ~signBit) > infinity; }
  bool same(uint16_t a, uint16_t b) const { return a == b || (isNan(a) && isNan(b)); }

  double value(uint16_t bits) const {
    const int index = bits & ~signBit;
    const double size = isNan(bits) ? NAN : index == infinity ? INFINITY : values_[index];
    return bits & signBit ? -size : size;
  }

  /// Halfway from a positive, finite value to the next, or to where the next would be.
  double tieAbove(uint16_t bits) const { return (values_[bits] + values_[bits + 1]) / 2; }

  template <typename Real>
  uint16_t round(Real real, Rounding mode = Rounding::Nearest) const {
    const uint16_t sign = std::signbit(real) ? signBit : 0;
    const Real size = std::abs(real);
    if (!std::isfinite(real))
      return sign | infinity | std::isnan(real);
    const int below =
        std::upper_bound(values_.data(), &values_[infinity], size) - values_.data() - 1;
    const bool outward =
        mode == Rounding::Nearest
            ? size > tieAbove(below) || (size == tieAbove(below) && below % 2 == 1)
            : size > values_[below] && mode == (sign ? Rounding::Down : Rounding::Up);
    return sign | (below + outward);
  }

  /// Every value and every tie of both signs, each with its neighbours in Real, and the extremes.
  template <typename Real>
  std::vector<Real> hardCases() const {
    using Limits = std::numeric_limits<Real>;
    std::vector<Real> cases{Limits::infinity(), Limits::quiet_NaN(), Limits::signaling_NaN(),
                            Limits::max()};
    for (int bits = 0; bits < infinity; ++bits)
      for (const Real point : {Real(values_[bits]), Real(tieAbove(bits))})
        cases.insert(cases.end(), {std::nextafter(point, Real(0)), point,
                                   std::nextafter(point, Limits::infinity())});
    for (size_t index = 0, count = cases.size(); index < count; ++index)
      cases.push_back(-cases[index]);
    return cases;
  }

  const uint16_t infinity;

private:
  std::vector<double> values_;
};

inline const ShortFloat bfloat16(7, 127);
inline const ShortFloat float16(10, 15);

inline std::vector<uint16_t> everyBitPattern() {
  std::vector<uint16_t> patterns(1 << 16);
  std::iota(patterns.begin(), patterns.end(), 0);
  return patterns;
}

} // namespace lanewise::test
