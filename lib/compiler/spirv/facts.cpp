#include "compiler/spirv/facts.h"

#include <llvm/Support/MathExtras.h>

using namespace llvm;

namespace lanewise::compiler::spirv {

using enum spv::Op;

Id resultOf(const Instruction& instruction) {
  bool hasResult = false;
  bool hasType = false;
  spv::HasResultAndType(instruction.opcode, &hasResult, &hasType);
  return hasResult ? instruction.operand(hasType ? 1 : 0) : 0;
}

Facts::Facts(const abi::SpirvModule& module) {
  for (const Instruction& instruction : module.instructions())
    learn(instruction);
}

void Facts::learn(const Instruction& instruction) {
  if (instruction.opcode == OpDecorate &&
      instruction.operand(1) == uint32_t(spv::Decoration::CPacked))
    packed_.insert(instruction.operand(0));
  if (instruction.opcode == OpTypeForwardPointer)
    layouts_[instruction.operand(0)] = layOut(instruction);
  const Id result = resultOf(instruction);
  if (result == 0)
    return;
  definitions_[result] = instruction;
  if (result != instruction.operand(0))
    types_[result] = instruction.operand(0);
  else
    layouts_[result] = layOut(instruction);
}

/// As in OpenCL C, with a byte for a Boolean.
Facts::Layout Facts::layOut(const Instruction& type) const {
  const Id id = type.operand(0);
  Layout layout = layouts_.lookup(type.operand(1));
  switch (type.opcode) {
  case OpTypeBool:
  case OpTypeInt:
  case OpTypeFloat:
    layout.bytes = layout.alignment = PowerOf2Ceil(divideCeil(std::max(bitsOf(id), 1U), 8));
    return layout;
  case OpTypeVector:
    layout.bytes = layout.alignment =
        layout.alignment * PowerOf2Ceil(std::max<uint64_t>(lengthOf(id), 1));
    return layout;
  case OpTypeArray:
    return {SaturatingMultiply(layout.bytes, lengthOf(id)), layout.alignment};
  case OpTypeStruct:
    layout = {};
    for (const Id member : type.operands.subspan(1)) {
      const Layout own = layouts_.lookup(member);
      const uint64_t alignment = packed_.contains(id) ? 1 : std::max<uint64_t>(own.alignment, 1);
      layout = {alignTo(layout.bytes, alignment) + own.bytes,
                std::max(layout.alignment, alignment)};
    }
    return {alignTo(layout.bytes, layout.alignment), layout.alignment};
  default:
    return {sizeof(uint64_t), sizeof(uint64_t)};
  }
}

std::optional<uint64_t> Facts::valueOf(Id constant) const {
  const Instruction definition = definitionOf(constant);
  const unsigned bits = bitsOf(typeOf(constant));
  if (bits == 0 || bits > 64 || is(typeOf(constant), OpTypeVector))
    return std::nullopt;
  switch (definition.opcode) {
  case OpConstant:
    return Make_64(definition.operand(3), definition.operand(2)) & maxUIntN(bits);
  case OpConstantTrue:
    return 1;
  case OpConstantFalse:
  case OpConstantNull:
    return 0;
  default:
    return std::nullopt;
  }
}

Id Facts::memberOf(Id type, uint64_t index) const {
  const Instruction definition = definitionOf(type);
  return definition.operand(definition.opcode == OpTypeStruct ? 1 + index : 1);
}

uint64_t Facts::lengthOf(Id type) const {
  const Instruction definition = definitionOf(type);
  switch (definition.opcode) {
  case OpTypeVector:
    return definition.operand(2);
  case OpTypeArray:
    return valueOf(definition.operand(2)).value_or(0);
  case OpTypeStruct:
    return definition.operands.size() - 1;
  default:
    return 1;
  }
}

unsigned Facts::bitsOf(Id type) const {
  const Instruction scalar = definitionOf(scalarOf(type));
  if (scalar.opcode == OpTypeBool)
    return 1;
  return scalar.opcode == OpTypeInt || scalar.opcode == OpTypeFloat ? scalar.operand(1) : 0;
}

Id Facts::pointeeOf(Id pointer) const {
  const Instruction type = definitionOf(typeOf(pointer));
  return type.opcode == OpTypePointer ? type.operand(2) : 0;
}

} // namespace lanewise::compiler::spirv
