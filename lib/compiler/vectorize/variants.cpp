#include "compiler/vectorize/variants.h"

#include "compiler/ir/marks.h"
#include "compiler/vectorize/lane_values.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

FunctionType* withActiveFlag(const Function& scalar) {
  SmallVector<Type*> parameters(scalar.getFunctionType()->params());
  parameters.push_back(Type::getInt32Ty(scalar.getContext()));
  return FunctionType::get(scalar.getReturnType(), parameters, false);
}

/// Whether `scalar` may run on whatever an inactive lane holds.
bool acceptsAnything(const Function& scalar) {
  return scalar.size() == 1 && none_of(scalar.getEntryBlock(), [](const Instruction& instruction) {
           return instruction.mayReadFromMemory() ||
                  (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction));
         });
}

/// `active < 0 ? scalar(arguments) : poison`
Function* createBody(Function& scalar) {
  Function* body = Function::Create(withActiveFlag(scalar), GlobalValue::InternalLinkage, "",
                                    scalar.getParent());
  setMark(*body, FunctionMark::VaryingArguments);
  LLVMContext& context = scalar.getContext();
  BasicBlock* entry = BasicBlock::Create(context, "entry", body);
  BasicBlock* active = BasicBlock::Create(context, "active", body);
  BasicBlock* exit = BasicBlock::Create(context, "exit", body);
  SmallVector<Value*> arguments(make_pointer_range(body->args()));
  Value* flag = arguments.pop_back_val();

  IRBuilder<> builder(entry);
  builder.CreateCondBr(acceptsAnything(scalar) ? builder.getTrue() : builder.CreateIsNeg(flag),
                       active, exit);
  builder.SetInsertPoint(active);
  CallInst* call = builder.CreateCall(&scalar, arguments);
  builder.CreateBr(exit);
  builder.SetInsertPoint(exit);
  PHINode* result = builder.CreatePHI(call->getType(), 2);
  result->addIncoming(PoisonValue::get(call->getType()), entry);
  result->addIncoming(call, active);
  builder.CreateRet(result);
  InlineFunctionInfo info;
  InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  stripDebugInfo(*body);
  return body;
}

} // namespace

FunctionType* widenSignature(FunctionType* type, unsigned width) {
  return FunctionType::get(
      widenType(type->getReturnType(), width),
      map_to_vector(type->params(), [&](Type* parameter) { return widenType(parameter, width); }),
      false);
}

Function& declareVariant(Function& scalar, unsigned width) {
  if (!scalar.hasName())
    scalar.setName("function");
  auto* variant =
      cast<Function>(scalar.getParent()
                         ->getOrInsertFunction((scalar.getName() + ".x" + Twine(width)).str(),
                                               widenSignature(withActiveFlag(scalar), width))
                         .getCallee());
  variant->addFnAttrs(AttrBuilder(scalar.getContext(), scalar.getAttributes().getFnAttrs()));
  setMark(*variant, FunctionMark::Variant, &scalar);
  return *variant;
}

std::optional<PendingVariant> takePendingVariant(Module& module) {
  for (Function& function : module) {
    if (!function.isDeclaration() || !hasMark(function, FunctionMark::Variant) ||
        function.use_empty())
      continue;
    Function* scalar = partnerOf(function, FunctionMark::Variant);
    return PendingVariant{&function, createBody(*scalar),
                          elementCount(function.getFunctionType()->params().back())};
  }
  return std::nullopt;
}

void defineVariant(Function& declaration, Function& body) {
  body.setAttributes(declaration.getAttributes());
  body.takeName(&declaration);
  declaration.replaceAllUsesWith(&body);
  declaration.eraseFromParent();
}

} // namespace lanewise::compiler
