#include "compiler/matrix/operations.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler::matrix {
namespace {

constexpr StringLiteral commonPrefix = "lanewise.matrix.";
/// In the order of Operation.
constexpr StringLiteral names[] = {
    "",       "load",    "store",  "multiply_add",     "widen", "component", "map",
    "length", "extract", "insert", "component_pointer"};

} // namespace

std::string namePrefix(Operation operation) {
  return (commonPrefix + names[size_t(operation)] + ".").str();
}

Operation operationOf(const Value* value) {
  // Linking can merge two declarations of different types, so the call's own type is what counts.
  const auto* call = dyn_cast<CallInst>(value);
  StringRef name = call ? call->getCalledOperand()->getName() : "";
  if (!name.consume_front(commonPrefix))
    return Operation::None;
  const auto* found = find(names, name.split('.').first);
  return found == std::end(names) ? Operation::None : Operation(found - names);
}

CallInst* createOperation(IRBuilderBase& builder, Operation operation, Type* type,
                          ArrayRef<Value*> operands) {
  const auto types = map_to_vector(operands, [](Value* operand) { return operand->getType(); });
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction(namePrefix(operation), FunctionType::get(type, types, false)),
      operands);
}

bool isMatrix(const Type* type) {
  return type->isTargetExtTy() && type->getTargetExtName() == "spirv.CooperativeMatrixKHR";
}

bool holdsMatrix(const Type* type) {
  return isMatrix(type) || (type->isAggregateType() && any_of(type->subtypes(), holdsMatrix));
}

TileShape::TileShape(const Type* type)
    : component(cast<TargetExtType>(type)->getTypeParameter(0)),
      rows(cast<TargetExtType>(type)->getIntParameter(1)),
      columns(cast<TargetExtType>(type)->getIntParameter(2)) {}

} // namespace lanewise::compiler::matrix
