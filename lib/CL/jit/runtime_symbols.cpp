#include "CL/jit/runtime_symbols.h"

#include "CL/jit/narrow_float.h"
#include "CL/jit/printf_buffer.h"
#include "CL/jit/printf_format.h"
#include "abi/printf_call.h"

#include <cmath>
#include <cstring>

namespace lanewise::jit {
namespace {

// A 16-bit floating-point value travels in the low half of a float register.
float toRegister(uint16_t bits) {
  return std::bit_cast<float>(uint32_t{bits});
}

template <const abi::NarrowFloat& format>
float truncateFloat(float value) {
  return toRegister(narrowFromFloat<format>(value));
}

template <const abi::NarrowFloat& format>
float truncateDouble(double value) {
  return toRegister(narrowFromFloat<format>(roundToOdd(value)));
}

template <typename Wide>
Wide extendHalf(float inRegister) {
  return floatFromNarrow<abi::float16>(uint16_t(std::bit_cast<uint32_t>(inRegister)));
}

template <typename Integer>
Integer quotient(Integer a, Integer b) {
  return a / b;
}

template <typename Integer>
Integer modulus(Integer a, Integer b) {
  return a % b;
}

int kernelPrintf(PrintfBuffer* buffer, const char* format, const uint64_t* words, uint64_t count) {
  if (!buffer || !format)
    return -1;
  try {
    std::string text;
    const bool wellFormed = formatPrintf(text, format, {words, count});
    buffer->append(text);
    return wellFormed ? 0 : -1;
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

template <typename Signature>
RuntimeSymbol symbol(std::string_view name, Signature* function) {
  return {name, reinterpret_cast<const void*>(function)};
}

} // namespace

std::vector<RuntimeSymbol> runtimeSymbols() {
#define UNARY(name) symbol<double(double)>(#name, ::name), symbol(#name "f", ::name##f)
#define BINARY(name) symbol<double(double, double)>(#name, ::name), symbol(#name "f", ::name##f)
  return {
      symbol(abi::printfSymbol, kernelPrintf),
      symbol("__truncsfbf2", truncateFloat<abi::bfloat16>),
      symbol("__truncdfbf2", truncateDouble<abi::bfloat16>),
      symbol("__truncsfhf2", truncateFloat<abi::float16>),
      symbol("__truncdfhf2", truncateDouble<abi::float16>),
      symbol("__extendhfsf2", extendHalf<float>),
      symbol("__extendhfdf2", extendHalf<double>),
      symbol("__divti3", quotient<__int128_t>),
      symbol("__udivti3", quotient<__uint128_t>),
      symbol("__modti3", modulus<__int128_t>),
      symbol("__umodti3", modulus<__uint128_t>),
      symbol("memcpy", ::memcpy),
      symbol("memmove", ::memmove),
      symbol("memset", ::memset),
      // For CPUs that lack the instructions.
      UNARY(floor),
      UNARY(ceil),
      UNARY(trunc),
      UNARY(rint),
      UNARY(nearbyint),
      UNARY(round),
      UNARY(roundeven),
      BINARY(fmin),
      BINARY(fmax),
      BINARY(fmod),
      symbol<double(double, double, double)>("fma", ::fma),
      symbol("fmaf", ::fmaf),
      symbol<double(double, int)>("ldexp", ::ldexp),
      symbol("ldexpf", ::ldexpf),
  };
#undef UNARY
#undef BINARY
}

} // namespace lanewise::jit
