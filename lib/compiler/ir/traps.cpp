#include "compiler/ir/traps.h"

#include "compiler/ir/kernel_state.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

bool isTrap(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && is_contained({Intrinsic::trap, Intrinsic::debugtrap, Intrinsic::ubsantrap},
                              call->getIntrinsicID());
}

} // namespace

void returnFromTraps(Function& function) {
  Type* result = function.getReturnType();
  for (BasicBlock& block : function) {
    if (const auto trap = find_if(block, isTrap); trap != block.end())
      changeToUnreachable(&*trap);
    if (!isa<UnreachableInst>(block.getTerminator()))
      continue;
    block.getTerminator()->eraseFromParent();
    ReturnInst::Create(function.getContext(),
                       result->isVoidTy() ? nullptr : Constant::getNullValue(result), &block);
  }
}

void passTrapsToCallers(Function& function) {
  if (none_of(instructions(function),
              [](const Instruction& each) { return isTrap(each) || isa<UnreachableInst>(each); }))
    return;
  // The first member says that the function returned, so the zeros of a trap say that it didn't.
  LLVMContext& context = function.getContext();
  SmallVector<Type*> members{Type::getInt1Ty(context)};
  if (!function.getReturnType()->isVoidTy())
    members.push_back(function.getReturnType());
  Type* outcome = StructType::get(context, members);
  Function* flagged =
      Function::Create(FunctionType::get(outcome, function.getFunctionType()->params(), false),
                       function.getLinkage(), "", function.getParent());
  flagged->takeName(&function);
  auto withoutResult = [&](AttributeList attributes) {
    return attributes.removeAttributesAtIndex(context, AttributeList::ReturnIndex);
  };
  flagged->setAttributes(withoutResult(function.getAttributes()));
  flagged->setSubprogram(function.getSubprogram());
  flagged->splice(flagged->end(), &function);
  for (const auto [old, parameter] : zip(function.args(), flagged->args()))
    old.replaceAllUsesWith(&parameter);
  for (ReturnInst* exit : instructionsOf<ReturnInst>(*flagged)) {
    IRBuilder<> builder(exit);
    Value* result = builder.CreateInsertValue(PoisonValue::get(outcome), builder.getTrue(), 0);
    if (Value* value = exit->getReturnValue())
      result = builder.CreateInsertValue(result, value, 1);
    builder.CreateRet(result);
    exit->eraseFromParent();
  }
  returnFromTraps(*flagged);

  for (User* user : make_early_inc_range(function.users())) {
    auto* old = cast<CallInst>(user);
    IRBuilder<> builder(old);
    CallInst* call = builder.CreateCall(flagged, to_vector_of<Value*>(old->args()));
    call->setAttributes(withoutResult(old->getAttributes()));
    if (members.size() > 1)
      old->replaceAllUsesWith(builder.CreateExtractValue(call, 1));
    SplitBlockAndInsertIfElse(builder.CreateExtractValue(call, 0), old, /*Unreachable=*/true,
                              MDBuilder(context).createLikelyBranchWeights());
    old->eraseFromParent();
  }
  function.eraseFromParent();
}

} // namespace lanewise::compiler
