#include "compiler/matrix/spirv_facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

using namespace llvm;

namespace lanewise::compiler::matrix {
namespace {

using enum spv::Op;

constexpr uint64_t sideStep = 8;
constexpr uint64_t largestSide = 64;

/// The components of the two factors, and of the accumulator and the result.
constexpr std::pair<StringLiteral, StringLiteral> products[] = {
    {"bfloat16", "float"}, {"bfloat16", "bfloat16"}, {"half", "float"}, {"half", "half"},
    {"float", "float"},    {"double", "double"},     {"int8", "int32"}};

std::optional<uint64_t> foldBinary(spv::Op opcode, uint64_t a, uint64_t b, unsigned bits) {
  const int64_t signedA = SignExtend64(a, bits);
  const int64_t signedB = SignExtend64(b, bits);
  const auto onlyIf = [](bool defined, auto compute) {
    return defined ? std::optional<uint64_t>(compute()) : std::nullopt;
  };
  switch (opcode) {
  case OpIAdd:
    return a + b;
  case OpISub:
    return a - b;
  case OpIMul:
    return a * b;
  case OpUDiv:
    return onlyIf(b != 0, [&] { return a / b; });
  case OpUMod:
    return onlyIf(b != 0, [&] { return a % b; });
  case OpSDiv:
    return onlyIf(signedB > 0, [&] { return signedA / signedB; });
  case OpSRem:
  case OpSMod:
    return onlyIf(signedA >= 0 && signedB > 0, [&] { return a % b; });
  case OpShiftLeftLogical:
    return onlyIf(b < bits, [&] { return a << b; });
  case OpShiftRightLogical:
    return onlyIf(b < bits, [&] { return a >> b; });
  case OpShiftRightArithmetic:
    return onlyIf(b < bits, [&] { return signedA >> b; });
  case OpBitwiseAnd:
  case OpLogicalAnd:
    return a & b;
  case OpBitwiseOr:
  case OpLogicalOr:
    return a | b;
  case OpBitwiseXor:
    return a ^ b;
  case OpIEqual:
  case OpLogicalEqual:
    return a == b;
  case OpINotEqual:
  case OpLogicalNotEqual:
    return a != b;
  case OpULessThan:
  case OpUGreaterThanEqual:
    return (a < b) == (opcode == OpULessThan);
  case OpUGreaterThan:
  case OpULessThanEqual:
    return (a > b) == (opcode == OpUGreaterThan);
  case OpSLessThan:
  case OpSGreaterThanEqual:
    return (signedA < signedB) == (opcode == OpSLessThan);
  case OpSGreaterThan:
  case OpSLessThanEqual:
    return (signedA > signedB) == (opcode == OpSGreaterThan);
  default:
    return std::nullopt;
  }
}

} // namespace

SpirvFacts::SpirvFacts(const abi::SpirvModule& module,
                       std::span<const abi::SpecConstant> specialization) {
  DenseMap<uint64_t, uint64_t> bySpecId;
  for (const abi::SpecConstant& constant : specialization)
    bySpecId[constant.id] = constant.value;
  DenseMap<uint64_t, std::optional<uint64_t>> specialized;
  for (const abi::SpirvInstruction& instruction : module.instructions()) {
    const spv::Op opcode = instruction.opcode;
    if (opcode == OpDecorate && instruction.operand(1) == uint32_t(spv::Decoration::SpecId) &&
        bySpecId.contains(instruction.operand(2)))
      specialized[instruction.operand(0)] = bySpecId[instruction.operand(2)];
    bool hasResult = false;
    bool hasType = false;
    spv::HasResultAndType(opcode, &hasResult, &hasType);
    if (!hasResult)
      continue;
    const Id result = instruction.operand(hasType ? 1 : 0);
    definitions_[result] = &instruction;
    if (hasType) {
      types_[result] = instruction.operand(0);
      evaluate(instruction, specialized.lookup(result));
    } else if (opcode == OpTypeCooperativeMatrixKHR ||
               ((opcode == OpTypeArray || opcode == OpTypeStruct) &&
                any_of(instruction.operands, [&](Id member) { return holdsMatrix(member); }))) {
      holders_.insert(result);
    }
  }
}

void SpirvFacts::evaluate(const abi::SpirvInstruction& instruction,
                          std::optional<uint64_t> specialized) {
  const unsigned bits = bitsOf(instruction.operand(0));
  std::optional<uint64_t> value;
  switch (instruction.opcode) {
  case OpConstant:
  case OpSpecConstant:
    value = specialized.value_or(Make_64(instruction.operand(3), instruction.operand(2)));
    break;
  case OpConstantTrue:
  case OpSpecConstantTrue:
    value = specialized.value_or(1) != 0;
    break;
  case OpConstantNull:
  case OpConstantFalse:
  case OpSpecConstantFalse:
    value = specialized.value_or(0) != 0;
    break;
  case OpSpecConstantOp:
    value = fold(instruction);
    break;
  default:
    break;
  }
  if (value && bits != 0)
    values_[instruction.operand(1)] = *value & maxUIntN(bits);
}

std::optional<uint64_t> SpirvFacts::fold(const abi::SpirvInstruction& instruction) const {
  const auto opcode = spv::Op(instruction.operand(2));
  const std::optional<uint64_t> a = valueOf(instruction.operand(3));
  const std::optional<uint64_t> b = valueOf(instruction.operand(4));
  if (opcode == OpCompositeExtract) {
    const abi::SpirvInstruction& whole = definitionOf(instruction.operand(3));
    const bool isList = is_contained({OpConstantComposite, OpSpecConstantComposite}, whole.opcode);
    return valueOf(isList ? whole.operand(size_t{2} + instruction.operand(4)) : 0);
  }
  if (!a)
    return std::nullopt;
  const unsigned bits = bitsOf(typeOf(instruction.operand(3)));
  switch (opcode) {
  case OpUConvert:
    return a;
  case OpSConvert:
    return SignExtend64(*a, bits);
  case OpSNegate:
    return -*a;
  case OpNot:
  case OpLogicalNot:
    return ~*a;
  case OpSelect:
    return *a != 0 ? b : valueOf(instruction.operand(5));
  default:
    return b ? foldBinary(opcode, *a, *b, bits) : std::nullopt;
  }
}

/// Zero unless the type is an integer or a Boolean.
unsigned SpirvFacts::bitsOf(Id type) const {
  const abi::SpirvInstruction& definition = definitionOf(type);
  if (definition.opcode == OpTypeBool)
    return 1;
  return definition.opcode == OpTypeInt && definition.operand(1) <= 64 ? definition.operand(1) : 0;
}

const abi::SpirvInstruction& SpirvFacts::definitionOf(Id id) const {
  static constexpr abi::SpirvInstruction none{OpNop, {}};
  return *definitions_.lookup_or(id, &none);
}

std::optional<uint64_t> SpirvFacts::valueOf(Id constant) const {
  const auto found = values_.find(constant);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

bool SpirvFacts::isMatrix(Id type) const {
  return definitionOf(type).opcode == OpTypeCooperativeMatrixKHR;
}

Id SpirvFacts::memberOf(Id type, uint64_t index) const {
  const abi::SpirvInstruction& definition = definitionOf(type);
  return definition.operand(definition.opcode == OpTypeStruct ? 1 + index : 1);
}

Id SpirvFacts::pointeeOf(Id pointer) const {
  const abi::SpirvInstruction& type = definitionOf(typeOf(pointer));
  return type.opcode == OpTypePointer ? type.operand(2) : 0;
}

uint32_t SpirvFacts::bytesOf(Id type) const {
  const abi::SpirvInstruction& whole = definitionOf(type);
  const bool isVector = whole.opcode == OpTypeVector;
  const abi::SpirvInstruction& scalar = isVector ? definitionOf(whole.operand(1)) : whole;
  if (scalar.opcode != OpTypeInt && scalar.opcode != OpTypeFloat)
    return 0;
  return scalar.operand(1) / 8 * (isVector ? PowerOf2Ceil(whole.operand(2)) : 1);
}

uint64_t SpirvFacts::parameterOf(Id matrix, Parameter parameter) const {
  return values_.lookup(definitionOf(matrix).operand(parameter));
}

std::string SpirvFacts::componentName(Id matrix) const {
  const abi::SpirvInstruction& type = definitionOf(definitionOf(matrix).operand(ComponentType));
  const uint32_t bits = type.operand(1);
  if (type.opcode == OpTypeInt)
    return "int" + std::to_string(bits);
  if (type.opcode != OpTypeFloat)
    return spv::OpToString(type.opcode);
  if (type.operands.size() > 2)
    return type.operand(2) == uint32_t(spv::FPEncoding::BFloat16KHR)
               ? "bfloat" + std::to_string(bits)
               : spv::FPEncodingToString(spv::FPEncoding(type.operand(2)));
  if (bits == 32)
    return "float";
  if (bits == 16 || bits == 64)
    return bits == 16 ? "half" : "double";
  return "float" + std::to_string(bits);
}

std::string SpirvFacts::describe(Id type) const {
  if (!isMatrix(type))
    return spv::OpToString(definitionOf(type).opcode);
  return std::to_string(parameterOf(type, Rows)) + "x" +
         std::to_string(parameterOf(type, Columns)) + " " + componentName(type);
}

std::string SpirvFacts::checkMatrixType(Id type) const {
  for (const Parameter parameter : {Scope, Rows, Columns, Use})
    if (const Id id = definitionOf(type).operand(parameter);
        !valueOf(id) || bitsOf(typeOf(id)) != 32)
      return "the parameter %" + std::to_string(id) +
             " of a cooperative matrix type doesn't evaluate to a 32-bit integer";
  if (const auto scope = spv::Scope(parameterOf(type, Scope)); scope != spv::Scope::Subgroup)
    return std::string("the device doesn't support cooperative matrices of scope ") +
           spv::ScopeToString(scope) + ", only of scope Subgroup";
  for (const uint64_t side : {parameterOf(type, Rows), parameterOf(type, Columns)})
    if (side == 0 || side > largestSide || side % sideStep != 0)
      return "the device doesn't support the cooperative matrix shape " + describe(type) +
             ": rows and columns must be multiples of 8, from 8 to 64";
  const std::string name = componentName(type);
  if (none_of(products, [&](auto each) { return each.first == name || each.second == name; }))
    return "the device doesn't support cooperative matrices of " + name +
           ", only of bfloat16, half, float, double, int8 and int32";
  if (parameterOf(type, Use) > uint64_t(spv::CooperativeMatrixUse::MatrixAccumulatorKHR))
    return std::to_string(parameterOf(type, Use)) + " is not a use of a cooperative matrix";
  return {};
}

std::string SpirvFacts::checkMultiplyAdd(std::array<Id, 4> types, uint32_t flags) const {
  const Id a = types[0];
  const Id b = types[1];
  const Id c = types[2];
  const Id result = types[3];
  const std::string formula =
      describe(a) + " * " + describe(b) + " + " + describe(c) + " -> " + describe(result);
  if (!isMatrix(a) || !isMatrix(b) || !checkSameShape(c, result).empty() ||
      parameterOf(a, Rows) != parameterOf(c, Rows) ||
      parameterOf(a, Columns) != parameterOf(b, Rows) ||
      parameterOf(b, Columns) != parameterOf(c, Columns))
    return "the shapes don't fit in the cooperative multiply-add " + formula;
  for (const auto [use, type] : enumerate(std::array{a, b, c}))
    if (parameterOf(type, Use) != use)
      return "the operands of the cooperative multiply-add " + formula +
             " must have the uses MatrixAKHR, MatrixBKHR and MatrixAccumulatorKHR";
  if (componentName(a) != componentName(b) || componentName(c) != componentName(result) ||
      none_of(products, [&](auto each) {
        return each.first == componentName(a) && each.second == componentName(c);
      }))
    return "the device doesn't support the types of the cooperative multiply-add " + formula;
  if (flags != 0 && componentName(a) != "int8")
    return "only integers can be signed or saturate, unlike those of the cooperative "
           "multiply-add " +
           formula;
  return {};
}

std::string SpirvFacts::checkSameShape(Id type, Id other) const {
  if (isMatrix(type) && isMatrix(other) && parameterOf(type, Rows) == parameterOf(other, Rows) &&
      parameterOf(type, Columns) == parameterOf(other, Columns))
    return {};
  return "an instruction needs cooperative matrices of one shape, but has " + describe(type) +
         " and " + describe(other);
}

} // namespace lanewise::compiler::matrix
