#include "compiler/matrix/matrix_facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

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

} // namespace

MatrixFacts::MatrixFacts(const abi::SpirvModule& module, const spirv::Facts& facts)
    : facts_(facts) {
  for (const abi::SpirvInstruction& type : module.instructions())
    if (type.opcode == OpTypeCooperativeMatrixKHR ||
        ((type.opcode == OpTypeArray || type.opcode == OpTypeStruct) &&
         any_of(type.operands, [&](Id member) { return holdsMatrix(member); })))
      holders_.insert(type.operand(0));
}

uint64_t MatrixFacts::parameterOf(Id matrix, Parameter parameter) const {
  return facts_.valueOf(facts_.definitionOf(matrix).operand(parameter)).value_or(0);
}

std::string MatrixFacts::componentName(Id matrix) const {
  const abi::SpirvInstruction type =
      facts_.definitionOf(facts_.definitionOf(matrix).operand(ComponentType));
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

std::string MatrixFacts::describe(Id type) const {
  if (!isMatrix(type))
    return spv::OpToString(facts_.definitionOf(type).opcode);
  return std::to_string(parameterOf(type, Rows)) + "x" +
         std::to_string(parameterOf(type, Columns)) + " " + componentName(type);
}

std::string MatrixFacts::checkMatrixType(Id type) const {
  for (const Parameter parameter : {Scope, Rows, Columns, Use})
    if (const Id id = facts_.definitionOf(type).operand(parameter);
        !facts_.valueOf(id) || facts_.bitsOf(facts_.typeOf(id)) != 32)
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

std::string MatrixFacts::checkMultiplyAdd(std::array<Id, 4> types, uint32_t flags) const {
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

std::string MatrixFacts::checkSameShape(Id type, Id other) const {
  if (isMatrix(type) && isMatrix(other) && parameterOf(type, Rows) == parameterOf(other, Rows) &&
      parameterOf(type, Columns) == parameterOf(other, Columns))
    return {};
  return "an instruction needs cooperative matrices of one shape, but has " + describe(type) +
         " and " + describe(other);
}

} // namespace lanewise::compiler::matrix
