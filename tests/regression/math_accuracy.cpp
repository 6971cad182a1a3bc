// Measures every math function, in half, float and double, against the C library's long double.
// LANEWISE_TEST_SAMPLES sets the number of random inputs. Each function's largest error is printed.
#include "support/harness.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <climits>
#include <cmath>
#include <numbers>
#include <random>

using namespace lanewise::test;

namespace {

using Exact = long double;
constexpr Exact pi = std::numbers::pi_v<Exact>;

struct Format {
  const char* name;
  int digits, minExponent, maxExponent;
};

template <typename T>
constexpr Format format = sizeof(T) == 2   ? Format{"half", 11, -14, 15}
                          : sizeof(T) == 4 ? Format{"float", 24, -126, 127}
                                           : Format{"double", 53, -1022, 1023};

struct Function {
  const char* name;
  /// OpenCL C in x, y and n. It may use t and i for a second result.
  const char* expression;
  /// The specification's limit for float and double. 0.5 is correct rounding.
  double limit;
  Exact (*reference)(Exact x, Exact y, int n);
  /// A result smaller than this is judged by the units in the last place of this.
  Exact floor = 0;
};

Exact sinPi(Exact x) {
  const Exact turn = std::remainder(x, 2.0L);
  const Exact folded = std::abs(turn) > 0.5L ? std::copysign(1.0L, turn) - turn : turn;
  return folded == 0 ? std::copysign(0.0L, x) : std::sin(pi * folded);
}

Exact cosPi(Exact x) {
  return std::sin(pi * (0.5L - std::abs(std::remainder(x, 2.0L))));
}

Exact powR(Exact x, Exact y) {
  return std::isnan(y * std::log(x)) ? NAN : std::pow(std::abs(x), y);
}

Exact rootN(Exact x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0))
    return NAN;
  const Exact root = std::pow(std::abs(x), 1.0L / n);
  return n % 2 ? std::copysign(root, x) : root;
}

Exact byMagnitude(Exact x, Exact y, Exact tie, bool wantsLarger) {
  if (!std::islessgreater(std::abs(x), std::abs(y)))
    return tie + 0;
  return (std::abs(x) > std::abs(y)) == wantsLarger ? x : y;
}

Exact quotientBits(Exact x, Exact y) {
  const Exact size = std::fmod(std::abs(x), 128 * std::abs(y));
  const Exact bits = std::fmod(std::rint((size - std::remainder(size, y)) / std::abs(y)), 128.0L);
  return std::isnan(bits) ? 0 : (std::signbit(x) == std::signbit(y) ? bits : -bits) + 0;
}

Exact gammaSign(Exact x) {
  if (x > 0 || x == 0)
    return std::copysign(1.0L, x);
  return std::floor(x) < x ? 1 - 2 * std::abs(std::fmod(std::floor(x), 2.0L)) : 0;
}

Exact within(Exact x, Exact limit) {
  return std::fmin(std::fmax(x, -limit), limit);
}

#define REFERENCE(...)                                                                             \
  []([[maybe_unused]] Exact x, [[maybe_unused]] Exact y, [[maybe_unused]] int n) -> Exact {        \
    return __VA_ARGS__;                                                                            \
  }
#define UNARY(name, limit) {#name, #name "(x)", limit, REFERENCE(std::name(x))}
#define BINARY(name, limit) {#name, #name "(x, y)", limit, REFERENCE(std::name(x, y))}

// Adding 0 drops the sign of a zero where the specification leaves it open.
const Function functions[] = {
    UNARY(acos, 4),
    UNARY(acosh, 4),
    UNARY(asin, 4),
    UNARY(asinh, 4),
    UNARY(atan, 5),
    UNARY(atanh, 5),
    UNARY(cbrt, 2),
    UNARY(ceil, 0),
    UNARY(cos, 4),
    UNARY(cosh, 4),
    UNARY(erf, 16),
    UNARY(erfc, 16),
    UNARY(exp, 3),
    UNARY(exp2, 3),
    UNARY(expm1, 3),
    UNARY(fabs, 0),
    UNARY(floor, 0),
    UNARY(log, 3),
    UNARY(log10, 3),
    UNARY(log1p, 2),
    UNARY(log2, 3),
    UNARY(logb, 0),
    UNARY(rint, 0),
    UNARY(round, 0),
    UNARY(sin, 4),
    UNARY(sinh, 4),
    UNARY(sqrt, 0.5),
    UNARY(tan, 5),
    UNARY(tanh, 5),
    UNARY(tgamma, 16),
    UNARY(trunc, 0),
    BINARY(atan2, 6),
    BINARY(copysign, 0),
    BINARY(fdim, 0.501),
    BINARY(fmod, 0),
    BINARY(hypot, 4),
    BINARY(pow, 16),
    BINARY(remainder, 0),
    {"acospi", "acospi(x)", 5, REFERENCE(std::acos(x) / pi)},
    {"asinpi", "asinpi(x)", 5, REFERENCE(std::asin(x) / pi)},
    {"atanpi", "atanpi(x)", 5, REFERENCE(std::atan(x) / pi)},
    {"atan2pi", "atan2pi(x, y)", 6, REFERENCE(std::atan2(x, y) / pi)},
    {"cospi", "cospi(x)", 4, REFERENCE(cosPi(x))},
    {"sinpi", "sinpi(x)", 4, REFERENCE(sinPi(x))},
    {"tanpi", "tanpi(x)", 6, REFERENCE(sinPi(x) / cosPi(x))},
    {"exp10", "exp10(x)", 3, REFERENCE(std::pow(10.0L, x))},
    {"rsqrt", "rsqrt(x)", 2, REFERENCE(1 / std::sqrt(x))},
    {"pown", "pown(x, n)", 16, REFERENCE(std::pow(x, Exact(n)))},
    {"cube", "pow(x, (T)3)", 3, REFERENCE(x * x * x)},
    {"fourth", "pown(x, 4)", 3, REFERENCE(x * x * x * x)},
    {"powr", "powr(x, y)", 16, REFERENCE(powR(x, y))},
    {"rootn", "rootn(x, n)", 16, REFERENCE(rootN(x, n))},
    {"ldexp", "ldexp(x, n)", 0.5, REFERENCE(std::ldexp(x, n))},
    {"fmax", "fmax(x, y) + 0", 0, REFERENCE(std::fmax(x, y) + 0)},
    {"fmin", "fmin(x, y) + 0", 0, REFERENCE(std::fmin(x, y) + 0)},
    {"maxmag", "maxmag(x, y) + 0", 0, REFERENCE(byMagnitude(x, y, std::fmax(x, y), true) + 0)},
    {"minmag", "minmag(x, y) + 0", 0, REFERENCE(byMagnitude(x, y, std::fmin(x, y), false) + 0)},
    {"ilogb", "ilogb(x)", 0.5, REFERENCE(std::isnan(x) ? INT_MAX : std::ilogb(x))},
    {"nan", "nan(as_bits(x))", 0, REFERENCE(NAN)},
    {"degrees", "degrees(x)", 2, REFERENCE(x * 180 / pi)},
    {"radians", "radians(x)", 2, REFERENCE(x / 180 * pi)},
    {"lgamma", "lgamma(fabs(x))", 16, REFERENCE(std::lgamma(std::abs(x)))},
    {"lgamma_r", "lgamma_r(x, &i)", 16, REFERENCE(std::lgamma(x)), 8},
    {"lgamma_r_sign", "(lgamma_r(x, &i), i)", 0, REFERENCE(gammaSign(x))},
    {"sincos", "sincos(x, &t)", 4, REFERENCE(std::sin(x))},
    {"sincos_cos", "(sincos(x, &t), t)", 4, REFERENCE(std::cos(x))},
    {"frexp", "frexp(x, &i)", 0, REFERENCE(std::frexp(x, &n))},
    {"frexp_exponent", "(frexp(x, &i), i)", 0, REFERENCE(std::frexp(x, &n), n)},
    {"modf", "modf(x, &t)", 0, REFERENCE(std::modf(x, &y))},
    {"modf_integer", "(modf(x, &t), t)", 0, REFERENCE(std::trunc(x))},
    {"fract", "fract(x, &t) < 1 ? fract(x, &t) : NAN", 1,
     REFERENCE(x == 0 || std::isinf(x) ? std::copysign(0.0L, x) : x - std::floor(x))},
    {"fract_floor", "(fract(x, &t), t)", 0, REFERENCE(std::floor(x))},
    {"remquo", "remquo(x, y, &i)", 0, REFERENCE(std::remainder(x, y))},
    {"remquo_quotient", "(remquo(x, y, &i), i)", 0, REFERENCE(quotientBits(x, y))},
};

// The specification sets no limits for these. The documentation does.
const Function nativeFunctions[] = {
    {"native_exp", "native_exp(clamp(x, -80.f, 80.f))", 128, REFERENCE(std::exp(within(x, 80)))},
    {"native_exp2", "native_exp2(clamp(x, -999.f, 127.f))", 3,
     REFERENCE(std::exp2(std::fmin(within(x, 999), 127))), 0x1p-100L},
    {"native_exp10", "native_exp10(clamp(x, -35.f, 35.f))", 128,
     REFERENCE(std::pow(10.0L, within(x, 35)))},
    {"native_log", "native_log(x)", 3, REFERENCE(std::log(x))},
    {"native_powr", "native_powr(clamp(x, .1f, 9.f), clamp(y, -9.f, 9.f))", 128,
     REFERENCE(std::pow(std::fmax(within(x, 9), 0.1f), within(y, 9)))},
    {"native_sin", "native_sin(clamp(x, -1e5f, 1e5f))", 4, REFERENCE(std::sin(within(x, 1e5))), 1},
    {"native_cos", "native_cos(clamp(x, -1e5f, 1e5f))", 4, REFERENCE(std::cos(within(x, 1e5))), 1},
    {"native_divide", "native_divide(x, y)", 0.501, REFERENCE(x / y)},
    {"native_sqrt", "native_sqrt(x < FLT_MIN && x > 0 ? 1 : x)", 1,
     REFERENCE(std::sqrt(x < FLT_MIN && x > 0 ? 1 : x))},
    {"native_sqrt_of_square", "native_sqrt((T)((n & 4095) * (n & 4095)))", 0, REFERENCE(n & 4095)},
    {"half_recip", "half_recip(x)", 0.501, REFERENCE(1 / x)},
};

// What -cl-unsafe-math-optimizations changes, with the documentation's limits.
const Function unsafeFunctions[] = {
    {"pow", "pow(x, y)", 256, REFERENCE(std::pow(x, y))},
    {"divide", "x / clamp(y, 1e-9f, 1e9f)", 1.5, REFERENCE(x / std::fmax(within(y, 1e9f), 1e-9f)),
     FLT_MIN},
};

template <typename T>
class Inputs {
public:
  std::vector<T> x, y;
  std::vector<int> n;

  Inputs() {
    std::vector<Exact> special = {0, 0.25, 0.5, 1, 1.5, 2, 3, 10, pi / 2, pi, INFINITY, NAN};
    const Exact epsilon = std::ldexp(1.0L, 1 - type.digits);
    const Exact smallest = std::ldexp(1.0L, type.minExponent);
    special.insert(special.end(),
                   {1 + epsilon, 1 - epsilon / 2, 1 / epsilon + 1, 2 / epsilon, smallest,
                    smallest * epsilon, smallest * epsilon * 2, smallest * (1 - epsilon),
                    std::ldexp(2 - epsilon, type.maxExponent)});
    for (const Exact first : special)
      for (const Exact second : special)
        for (const int signs : {0, 1, 2, 3})
          add(signs & 1 ? -first : first, signs & 2 ? -second : second,
              int(within(signs & 2 ? -second : second, INT_MAX)));
    const char* samples = std::getenv("LANEWISE_TEST_SAMPLES");
    for (long count = samples ? std::stol(samples) : 30000; count > 0; --count)
      addRandom();
  }

private:
  static constexpr Format type = format<T>;

  void add(Exact first, Exact second, int integer) {
    x.push_back(T(first));
    y.push_back(T(second));
    n.push_back(integer);
  }

  Exact between(Exact low, Exact high) { return low + (high - low) * (random_() * 0x1p-64L); }
  Exact withExponent(Exact low, Exact high) {
    return (random_() & 1 ? 1 : -1) * std::exp2(between(low, high));
  }

  Exact number() {
    switch (random_() % 8) {
    case 0:
      return withExponent(type.minExponent - type.digits, type.maxExponent + 1);
    case 1:
      return withExponent(-type.digits, type.digits);
    case 2:
      return between(-1.1, 1.1) * type.maxExponent;
    case 3:
      return std::rint(between(-8, 8)) / 2 + withExponent(-type.digits - 4, -1);
    case 4:
      return std::rint(withExponent(0, 28)) * pi / 2;
    case 5:
      return between(-12, 12);
    default:
      return between(-2, 2);
    }
  }

  void addRandom() {
    const Exact first = T(number());
    // An exponent that puts a power anywhere in the range of the type.
    const Exact exponent = between(-1.1, 1.1) * type.maxExponent / std::log2(std::abs(first));
    const Exact second = random_() % 2 ? exponent : number();
    add(first, random_() % 8 ? second : std::rint(second), int(within(second, INT_MAX)));
  }

  std::mt19937_64 random_{1}; // NOLINT(bugprone-random-generator-seed)
};

/// In units in the last place. A wrong NaN, or a zero of the wrong sign, is infinitely wrong.
double errorOf(Exact result, Exact expected, Exact floor, const Format& type) {
  if (std::isnan(result) || std::isnan(expected))
    return std::isnan(result) == std::isnan(expected) ? 0 : INFINITY;
  if (expected == 0 && floor == 0)
    return result == 0 && std::signbit(result) == std::signbit(expected) ? 0 : INFINITY;
  if (std::isinf(expected))
    return result == expected ? 0 : INFINITY;
  const Exact overflow = std::ldexp(1.0L, type.maxExponent + 1);
  const int exponent = std::clamp(std::ilogb(std::max(std::abs(expected), floor)), type.minExponent,
                                  type.maxExponent);
  const Exact difference = within(result, overflow) - within(expected, overflow);
  return double(std::ldexp(std::abs(difference), type.digits - 1 - exponent));
}

template <typename T>
void measure(std::span<const Function> list, const std::string& options = "") {
  constexpr Format type = format<T>;
  std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef ";
  source += type.name + std::string(" T;\n#define as_bits as_") +
            (sizeof(T) == 2   ? "ushort"
             : sizeof(T) == 4 ? "uint"
                              : "ulong");
  for (const Function& function : list)
    source += std::string("\nkernel void test_") + function.name +
              "(global T* out, global T* xs, global T* ys, global int* ns) {"
              "  size_t id = get_global_id(0); T x = xs[id], y = ys[id], t; int n = ns[id], i;"
              "  out[id] = " +
              function.expression + "; }";
  const Program program = build(source, options);

  const Inputs<T> inputs;
  std::vector<T> results(inputs.x.size());
  for (const Function& function : list) {
    run(program, std::string("test_") + function.name, {{results.size()}}, results, inputs.x,
        inputs.y, inputs.n);
    double largest = 0;
    size_t worst = 0;
    for (size_t index = 0; index < results.size(); ++index) {
      const Exact expected = function.reference(inputs.x[index], inputs.y[index], inputs.n[index]);
      const double error = errorOf(results[index], expected, function.floor, type);
      if (error > largest) {
        largest = error;
        worst = index;
      }
    }
    std::printf("%-6s %-16s %.2f\n", type.name, function.name, largest);
    // The specification's limits for half are 1 or more, unless it asks for correct rounding.
    EXPECT_LE(largest, sizeof(T) == 2 ? std::min(function.limit, 1.0) : function.limit)
        << function.expression << std::hexfloat << " is " << double(results[worst]) << " for "
        << double(inputs.x[worst]) << ", " << double(inputs.y[worst]) << ", " << inputs.n[worst];
  }
}

TEST(MathAccuracy, Half) {
  measure<_Float16>(functions);
}

TEST(MathAccuracy, Float) {
  measure<float>(functions);
}

TEST(MathAccuracy, Double) {
  measure<double>(functions);
}

TEST(MathAccuracy, Native) {
  measure<float>(nativeFunctions);
}

TEST(MathAccuracy, Unsafe) {
  measure<float>(unsafeFunctions, "-cl-unsafe-math-optimizations");
}

/// Addends that cancel the product or fall beside its last bit are where an emulation goes wrong.
template <typename T>
void checkFmaAndNextAfter() {
  const Inputs<T> inputs;
  std::vector<T> addends, sums(inputs.x.size()), neighbours(sums);
  for (size_t index = 0; index < sums.size(); ++index) {
    const T product = inputs.x[index] * inputs.y[index];
    const T choices[] = {-product, inputs.x[index / 2], std::ldexp(product, -int(index % 120)),
                         std::numeric_limits<T>::denorm_min()};
    addends.push_back(choices[index % 7 % 4]);
  }
  const Program program = build(R"(
    kernel void test(global T* sum, global T* next, global T* x, global T* y, global T* z) {
      size_t i = get_global_id(0);
      sum[i] = fma(x[i], y[i], z[i]);
      next[i] = nextafter(x[i], y[i]);
    })",
                                std::string("-DT=") + format<T>.name);
  run(program, "test", {{sums.size()}}, sums, neighbours, inputs.x, inputs.y, addends);
  for (size_t index = 0; index < sums.size(); ++index) {
    const T x = inputs.x[index], y = inputs.y[index], z = addends[index];
    ASSERT_EQ(errorOf(sums[index], std::fma(x, y, z), 0, format<T>), 0)
        << std::hexfloat << x << " * " << y << " + " << z;
    ASSERT_EQ(errorOf(neighbours[index], std::nextafter(x, y), 0, format<T>), 0)
        << std::hexfloat << "from " << x << " to " << y;
  }
}

TEST(MathAccuracy, FmaAndNextAfterAreExact) {
  checkFmaAndNextAfter<float>();
  checkFmaAndNextAfter<double>();
}

/// The limits would allow each of these to be a little off, but programs compare them with ==.
template <typename T>
void checkFamiliarValues() {
  const Program program = build(R"(
    kernel void test(global T* out, T zero) {
      T one = zero + 1;
      T values[] = {cos(zero), cospi(zero), cosh(zero), exp(zero), erfc(zero), tgamma(one),
                    sin(acos(zero)), sinpi(one / 2), erf(9 * one), tanh(99 * one),
                    4 * atan(one) / acos(-one), cbrt(27 * one) / 3, exp2(10 * one) / 1024,
                    log2(8 * one) / 3, log10(1000 * one) / 3, pow(10 * one, 2 * one) / 100,
                    pow(2 * one, 10 * one) / 1024, pow(3 * one, 2 * one) / 9,
                    pow(-2 * one, 3 * one) / -8, pow(4 * one, one / 2) / 2, tgamma(6 * one) / 120};
      for (int i = 0; i < 21; ++i)
        out[i] = values[i];
    })",
                                std::string("-DT=") + format<T>.name);
  std::vector<T> ratios(21);
  run(program, "test", {{1}}, ratios, T(0));
  for (size_t index = 0; index < ratios.size(); ++index)
    EXPECT_EQ(ratios[index] - 1, 0) << format<T>.name << " value " << index;
}

TEST(MathAccuracy, FamiliarValuesAreExact) {
  checkFamiliarValues<float>();
  checkFamiliarValues<double>();
}

} // namespace
