#include "compiler/builtins/link_builtins.h"

#include "compiler/builtins/emit.h"
#include "compiler/builtins/instructions.h"
#include "compiler/builtins/library.h"
#include "compiler/ir/remap_types.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

using namespace builtins;

/// An image points to its descriptor, which is constant. Samplers and events are just bits.
Type* pointerForHandle(Type* type) {
  const auto* handle = dyn_cast<TargetExtType>(type);
  if (!handle || !is_contained({"spirv.Image", "spirv.Sampler", "spirv.Event"}, handle->getName()))
    return nullptr;
  return PointerType::get(type->getContext(), handle->getName() == "spirv.Event" ? 0 : 2);
}

Value* emitBuiltin(Builder& builder, CallInst& instruction) {
  const Function* callee = instruction.getCalledFunction();
  // Of the built-ins, only a few that front ends invent are not overloaded.
  if (!callee || !callee->isDeclaration() || callee->isVarArg() ||
      !callee->getName().starts_with("_"))
    return nullptr;
  const std::optional<Signature> signature = parseSignature(callee->getName());
  if (!signature)
    return nullptr;
  const Call call{*signature, to_vector_of<Value*, 4>(instruction.args()), instruction.getType(),
                  isa<FPMathOperator>(instruction) && instruction.hasApproxFunc()};
  for (const auto emit :
       {emitWorkItemFunction, emitConversion, emitMemoryFunction, emitAtomic, emitGroupFunction,
        emitImageFunction, emitRelational, emitIntegerFunction, emitMathFunction})
    if (Value* result = emit(builder, call))
      return result;
  return nullptr;
}

/// Replaces each instruction for which `emit` gives a value.
Error replaceEach(Function& function, Builder& builder, function_ref<Value*(Instruction&)> emit) {
  // A list, since `emit` may split blocks.
  const auto list = to_vector(make_pointer_range(instructions(function)));
  for (Instruction& instruction : make_pointee_range(list)) {
    builder.SetInsertPoint(&instruction);
    Value* result = emit(instruction);
    if (!result)
      continue;
    if (!instruction.getType()->isVoidTy()) {
      if (result->getType() != instruction.getType())
        return createStringError("the built-in function '" +
                                 cast<CallInst>(instruction).getCalledFunction()->getName() +
                                 "' is declared with the wrong result type");
      instruction.replaceAllUsesWith(result);
    }
    instruction.eraseFromParent();
  }
  return Error::success();
}

Error resolve(Function& function, Builder& builder) {
  if (Error error = replaceEach(function, builder, [&](Instruction& instruction) {
        auto* call = dyn_cast<CallInst>(&instruction);
        return call ? emitBuiltin(builder, *call) : nullptr;
      }))
    return error;
  return replaceEach(function, builder, [&](Instruction& instruction) {
    return emitUnsupportedInstruction(builder, instruction);
  });
}

} // namespace

Error linkBuiltins(Module& module, const Target& target) {
  remapTypes(module, pointerForHandle);

  Library library(module);
  Builder builder(module.getContext(), library, target);
  for (Function* function : to_vector(make_pointer_range(module)))
    if (Error error = resolve(*function, builder))
      return error;
  // The library's own functions call built-ins too.
  while (Function* function = library.nextImported())
    if (Error error = resolve(*function, builder))
      return error;

  for (Function& function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty())
      function.eraseFromParent();
  return Error::success();
}

} // namespace lanewise::compiler
