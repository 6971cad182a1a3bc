#include "CL/jit/printf_format.h"

#include "abi/features.h"
#include "abi/printf_call.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdio>
#include <optional>

namespace lanewise::jit {
namespace {

using Kind = abi::PrintfArgument::Kind;

constexpr int longestField = abi::printfBufferBytes;

struct Conversion {
  std::string flags;
  int width = 0;
  /// Negative if there is none.
  int precision = -1;
  unsigned elements = 1;
  /// What the length modifier asks for, or 0.
  unsigned bits = 0;
  char specifier = 0;
};

struct Argument {
  abi::PrintfArgument type;
  std::span<const uint64_t> elements;
};

bool isOneOf(char character, std::string_view set) {
  return set.find(character) != std::string_view::npos;
}

int64_t signExtend(uint64_t value, unsigned bits) {
  return int64_t(value << (64 - bits)) >> (64 - bits);
}

/// Makes the calling thread format numbers with a decimal point while it lives.
class CLocale {
public:
  CLocale() = default;
  CLocale(const CLocale&) = delete;
  ~CLocale() {
    uselocale(previous_);
    freelocale(locale_);
  }

private:
  // The C library has this one ready-made, so it can't fail.
  locale_t locale_ = newlocale(LC_ALL_MASK, "C", nullptr);
  locale_t previous_ = uselocale(locale_);
};

class Formatter {
public:
  Formatter(std::string& output, std::string_view format, std::span<const uint64_t> words)
      : output_(output), format_(format), words_(words) {}

  bool run() {
    bool wellFormed = true;
    while (!format_.empty() && !isFull()) {
      const std::string_view start = format_;
      if (consume("%%")) {
        output_ += '%';
      } else if (!consume("%")) {
        output_ += format_.substr(0, format_.find('%'));
        format_.remove_prefix(std::min(format_.find('%'), format_.size()));
      } else if (!convert()) {
        output_ += start.substr(0, start.size() - format_.size());
        wellFormed = false;
      }
    }
    return wellFormed && !isFull();
  }

private:
  bool isFull() const { return output_.size() > abi::printfBufferBytes; }

  bool consume(std::string_view prefix) {
    if (!format_.starts_with(prefix))
      return false;
    format_.remove_prefix(prefix.size());
    return true;
  }

  std::optional<Argument> nextArgument() {
    if (words_.empty())
      return std::nullopt;
    const auto type = std::bit_cast<abi::PrintfArgument>(words_[0]);
    if (type.elements == 0 || type.elements >= words_.size() || type.bits == 0 || type.bits > 64)
      return std::nullopt;
    const Argument argument{type, words_.subspan(1, type.elements)};
    words_ = words_.subspan(1 + type.elements);
    return argument;
  }

  int parseDigits() {
    int value = 0;
    for (; !format_.empty() && isOneOf(format_[0], "0123456789"); format_.remove_prefix(1))
      value = std::min(value * 10 + (format_[0] - '0'), longestField);
    return value;
  }

  int parseAmount() {
    if (!consume("*"))
      return parseDigits();
    const auto argument = nextArgument();
    return argument ? std::clamp(int(argument->elements[0]), -longestField, longestField) : 0;
  }

  Conversion parseConversion() {
    Conversion result;
    for (; !format_.empty() && isOneOf(format_[0], "-+ #0"); format_.remove_prefix(1))
      if (!isOneOf(format_[0], result.flags))
        result.flags += format_[0];
    result.width = parseAmount();
    if (consume("."))
      result.precision = parseAmount();
    if (consume("v"))
      result.elements = parseDigits();
    // OpenCL has only the first four, but LLVM's users write C's as well.
    for (const auto& [modifier, bits] :
         {std::pair{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}})
      if (result.bits == 0 && consume(modifier))
        result.bits = bits;
    if (!format_.empty()) {
      result.specifier = format_[0];
      format_.remove_prefix(1);
    }
    return result;
  }

  bool convert() {
    const Conversion conversion = parseConversion();
    if (!isOneOf(conversion.specifier, "diouxXcfFeEgGaAsp"))
      return false;
    const auto argument = nextArgument();
    if (!argument || argument->elements.size() != conversion.elements ||
        !suits(conversion, argument->type.kind))
      return false;
    for (size_t index = 0; index < argument->elements.size() && !isFull(); ++index) {
      if (index > 0)
        output_ += ',';
      printElement(conversion, argument->type.bits, argument->elements[index]);
    }
    return true;
  }

  static bool suits(const Conversion& conversion, Kind kind) {
    if (conversion.specifier == 's')
      return kind == Kind::Pointer;
    return isOneOf(conversion.specifier, "fFeEgGaA") == (kind == Kind::Real);
  }

  void printElement(const Conversion& conversion, unsigned argumentBits, uint64_t value) {
    const unsigned scalarBits = conversion.bits ? conversion.bits : 32;
    const unsigned bits = conversion.elements > 1 ? argumentBits : scalarBits;
    switch (conversion.specifier) {
    case 'd':
    case 'i':
      return print(conversion, "l", signExtend(value, std::min(bits, argumentBits)));
    case 'o':
    case 'u':
    case 'x':
    case 'X':
      return print(conversion, "l", value << (64 - bits) >> (64 - bits));
    case 'c':
      return print(conversion, "", int(value & 0xff));
    case 's':
      return print(conversion, "", value ? reinterpret_cast<const char*>(value) : "(null)");
    case 'p':
      if (value == 0)
        return print({conversion.flags, conversion.width, -1, 1, 0, 's'}, "", "0x0");
      return print(conversion, "", reinterpret_cast<const void*>(value));
    default:
      return print(conversion, "", std::bit_cast<double>(value));
    }
  }

  void print(const Conversion& conversion, const char* length, auto value) {
    const std::string format = "%" + conversion.flags + "*.*" + length + conversion.specifier;
    auto into = [&](char* buffer, size_t size) {
      return std::snprintf(buffer, size, format.c_str(), conversion.width, conversion.precision,
                           value);
    };
    char small[128];
    const size_t size = std::max(into(small, sizeof small), 0);
    if (size < sizeof small) {
      output_.append(small, size);
      return;
    }
    output_.resize(output_.size() + size);
    into(&output_[output_.size() - size], size + 1);
  }

  std::string& output_;
  std::string_view format_;
  std::span<const uint64_t> words_;
};

} // namespace

bool formatPrintf(std::string& output, std::string_view format, std::span<const uint64_t> words) {
  const CLocale locale;
  return Formatter(output, format, words).run();
}

} // namespace lanewise::jit
