#include "compiler/spirv/rewriter.h"

#include <llvm/ADT/STLExtras.h>

#include <cstring>

using namespace llvm;

namespace lanewise::compiler::spirv {

using enum spv::Op;

void put(Words& section, spv::Op opcode, ArrayRef<uint32_t> operands) {
  section.push_back((operands.size() + 1) << spv::WordCountShift | uint32_t(opcode));
  append_range(section, operands);
}

void appendText(Words& operands, std::string_view text) {
  const size_t start = operands.size();
  operands.resize(start + text.size() / sizeof(uint32_t) + 1);
  std::memcpy(&operands[start], text.data(), text.size());
}

std::string toBytes(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

Rewriter::Rewriter(const abi::SpirvModule& module)
    : module_(module), facts_(module), nextId_(module.words()[3]) {}

Expected<std::string> Rewriter::run() {
  const auto all = module_.instructions();
  const auto firstType = find_if(all, [](const Instruction& each) {
    return StringRef(spv::OpToString(each.opcode)).starts_with("OpType");
  });
  const auto firstFunction = std::find_if(
      firstType, all.end(), [](const Instruction& each) { return each.opcode == OpFunction; });
  for (const Instruction& instruction : std::span(firstType, firstFunction))
    rewriteGlobal(instruction);
  for (const Instruction& instruction : std::span(firstFunction, all.end()))
    if (fault_.empty())
      rewriteInFunction(instruction);
  for (const Instruction& instruction : std::span(all.begin(), firstType))
    rewritePreamble(instruction);

  Words result(module_.words().begin(), module_.words().begin() + abi::SpirvModule::headerWords);
  if (nextId_ < result[3])
    require("the SPIR-V module's bound on ids is too large");
  if (!fault_.empty())
    return createStringError(fault_);
  result[3] = nextId_;
  if (!declarations_.empty())
    put(result, OpCapability, {uint32_t(spv::Capability::Linkage)});
  for (const Words* section : {&preamble_, &decorations_, &globals_, &declarations_, &functions_})
    append_range(result, *section);
  return toBytes(result);
}

void Rewriter::keep(Words& section, const Instruction& instruction) {
  put(section, instruction.opcode, {instruction.operands.data(), instruction.operands.size()});
}

void Rewriter::require(const std::string& complaint) {
  if (fault_.empty())
    fault_ = complaint;
}

Rewriter::Typed Rewriter::fresh(Id type) {
  newTypes_[nextId_] = type;
  return {type, nextId_++};
}

void Rewriter::define(spv::Op opcode, Words operands) {
  put(globals_, opcode, operands);
  facts_.learn({opcode, defined_.emplace_back(std::move(operands))});
}

// The translator doesn't mind a type that is declared twice.
Id Rewriter::integerType(unsigned bits) {
  Id& type = integerTypes_[bits];
  if (type == 0)
    define(OpTypeInt, {type = newId(), bits, 0});
  return type;
}

Id Rewriter::pointerLike(Id pointerType, Id pointee) {
  const Id type = newId();
  define(OpTypePointer, {type, facts_.definitionOf(pointerType).operand(1), pointee});
  return type;
}

Rewriter::Typed Rewriter::constant(uint64_t bits, Id type) {
  type = type != 0 ? type : integerType(32);
  bits &= maxUIntN(std::clamp(facts_.bitsOf(type), 1U, 64U));
  Id& id = constants_[{type, bits}];
  if (id != 0)
    return {type, id};
  id = newId();
  if (facts_.is(type, OpTypeBool))
    define(bits != 0 ? OpConstantTrue : OpConstantFalse, {type, id});
  else if (facts_.bitsOf(type) > 32)
    define(OpConstant, {type, id, Lo_32(bits), Hi_32(bits)});
  else
    define(OpConstant, {type, id, Lo_32(bits)});
  return {type, id};
}

Id Rewriter::declare(const std::string& prefix, const Words& signature) {
  Id& function = declared_[{prefix, signature}];
  if (function != 0)
    return function;
  function = newId();
  Words type{newId()};
  append_range(type, signature);
  put(globals_, OpTypeFunction, type);
  put(declarations_, OpFunction, {signature[0], function, 0, type[0]});
  for (const Id parameter : drop_begin(signature))
    put(declarations_, OpFunctionParameter, {parameter, newId()});
  put(declarations_, OpFunctionEnd, {});

  Words linkage{function, uint32_t(spv::Decoration::LinkageAttributes)};
  appendText(linkage, prefix + std::to_string(function));
  linkage.push_back(uint32_t(spv::LinkageType::Import));
  put(decorations_, OpDecorate, linkage);
  return function;
}

Rewriter::Typed Rewriter::call(Words& code, const std::string& prefix, Typed result,
                               ArrayRef<Typed> arguments) {
  Words signature{result.type};
  Words operands{result.type, result.id, 0};
  for (const Typed& argument : arguments) {
    signature.push_back(argument.type);
    operands.push_back(argument.id);
  }
  operands[2] = declare(prefix, signature);
  put(code, OpFunctionCall, operands);
  return result;
}

} // namespace lanewise::compiler::spirv
