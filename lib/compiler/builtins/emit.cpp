#include "compiler/builtins/emit.h"

#include "compiler/builtins/library.h"

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

SmallVector<Type*> typesOf(Values values) {
  return to_vector(map_range(values, [](Value* value) { return value->getType(); }));
}

} // namespace

Value* Builder::callLibrary(StringRef name, Values arguments) {
  Function* function = library_.import(name, typesOf(arguments));
  return function ? CreateCall(function, arguments) : nullptr;
}

CallInst* Builder::callPrimitive(const Twine& name, Type* type, Values arguments) {
  FunctionCallee callee = GetInsertBlock()->getModule()->getOrInsertFunction(
      ("__lw_" + name).str(), FunctionType::get(type, typesOf(arguments), false));
  cast<Function>(callee.getCallee())->setDoesNotThrow();
  return CreateCall(callee, arguments);
}

Value* Builder::query(const Twine& name, Type* type, Values arguments) {
  CallInst* call = callPrimitive(name, type, arguments);
  call->getCalledFunction()->setDoesNotAccessMemory();
  call->getCalledFunction()->setWillReturn();
  return call;
}

Value* Builder::collective(const Twine& name, Type* type, Values arguments) {
  CallInst* call = callPrimitive(name, type, arguments);
  call->getCalledFunction()->setConvergent();
  return call;
}

Value* Builder::perElement(Values arguments, function_ref<Value*(Values)> emit) {
  unsigned count = 1;
  for (const Value* argument : arguments)
    count = std::max(count, elementCount(argument->getType()));
  if (count == 1)
    return emit(arguments);
  Value* result = nullptr;
  for (unsigned index = 0; index < count; ++index) {
    SmallVector<Value*, 4> scalars;
    for (Value* argument : arguments)
      scalars.push_back(element(argument, index));
    Value* scalar = emit(scalars);
    if (!scalar)
      return nullptr;
    if (!result)
      result = PoisonValue::get(FixedVectorType::get(scalar->getType(), count));
    result = CreateInsertElement(result, scalar, index);
  }
  return result;
}

Value* Builder::assemble(Type* type, function_ref<Value*(unsigned)> emit) {
  if (!type->isVectorTy())
    return emit(0);
  Value* result = PoisonValue::get(type);
  for (unsigned index = 0; index < elementCount(type); ++index)
    result = CreateInsertElement(result, emit(index), index);
  return result;
}

Value* Builder::element(Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? CreateExtractElement(value, index) : value;
}

Value* Builder::broadcast(Value* value, Type* shape) {
  if (value->getType()->isVectorTy() || !shape->isVectorTy())
    return value;
  return CreateVectorSplat(elementCount(shape), value);
}

Value* Builder::bitsOf(Value* value) {
  Type* type = value->getType();
  return CreateBitCast(value, type->getWithNewType(getIntNTy(type->getScalarSizeInBits())));
}

Value* Builder::widen(Value* value) {
  Type* type = value->getType();
  if (!type->getScalarType()->isHalfTy())
    return value;
  return CreateFPExt(value, type->getWithNewType(getFloatTy()));
}

} // namespace lanewise::compiler::builtins
