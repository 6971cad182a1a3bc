#include "compiler/ir/signature.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

/// Consumes a length and that many characters.
std::optional<StringRef> consumeName(StringRef& text) {
  unsigned length = 0;
  if (text.consumeInteger(10, length) || length > text.size())
    return std::nullopt;
  const StringRef name = text.take_front(length);
  text = text.drop_front(length);
  return name;
}

std::optional<Parameter> consumeScalar(StringRef& text) {
  static constexpr struct {
    StringLiteral code;
    bool isSigned;
    unsigned bytes;
  } scalars[] = {{"f", true, 4},  {"i", true, 4},     {"j", false, 4},    {"d", true, 8},
                 {"l", true, 8},  {"m", false, 8},    {"c", true, 1},     {"a", true, 1},
                 {"h", false, 1}, {"s", true, 2},     {"t", false, 2},    {"b", false, 1},
                 {"Dh", true, 2}, {"DF16_", true, 2}, {"DF16b", true, 2}, {"u6__bf16", true, 2},
                 {"x", true, 8},  {"y", false, 8},    {"v", true, 0}};
  for (const auto& scalar : scalars)
    if (text.consume_front(scalar.code))
      return Parameter{scalar.isSigned, scalar.bytes};
  if (const std::optional<StringRef> name = consumeName(text))
    return Parameter{.typeName = *name};
  return std::nullopt;
}

/// `compound` is the last vector or named type. The two front ends number their back references
/// differently, but wherever it matters a built-in refers back to that one.
std::optional<Parameter> consumeParameter(StringRef& text, Parameter& compound) {
  // Pointers, const, volatile, restrict, address spaces and _Atomic.
  while (!text.empty() && StringRef("PKVrU").contains(text.front())) {
    const bool isNamed = text.front() == 'U';
    text = text.drop_front();
    if (isNamed && !consumeName(text))
      return std::nullopt;
  }
  if (text.consume_front("S")) {
    text = text.split('_').second;
    return compound;
  }
  unsigned length = 1;
  if (text.consume_front("Dv") && (text.consumeInteger(10, length) || !text.consume_front("_")))
    return std::nullopt;
  std::optional<Parameter> parameter = consumeScalar(text);
  if (parameter && (length > 1 || !parameter->typeName.empty())) {
    parameter->bytes *= PowerOf2Ceil(length);
    compound = *parameter;
  }
  return parameter;
}

} // namespace

std::optional<Signature> parseSignature(StringRef symbol) {
  if (!symbol.consume_front("_Z"))
    return Signature{symbol};
  const std::optional<StringRef> name = consumeName(symbol);
  if (!name)
    return std::nullopt;
  Signature signature{*name};
  // LLVM adds a suffix when two declarations of different types want one name.
  symbol = symbol.split('.').first;
  if (symbol == "v")
    return signature;
  Parameter compound;
  while (!symbol.empty()) {
    const std::optional<Parameter> parameter = consumeParameter(symbol, compound);
    if (!parameter)
      return std::nullopt;
    signature.parameters.push_back(*parameter);
  }
  return signature;
}

} // namespace lanewise::compiler::builtins
