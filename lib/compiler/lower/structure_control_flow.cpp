// Puts control flow in the form that the vectoriser's analyses need.
//
// Leaves it reducible, with two-way branches only, one return and no `unreachable`. Each loop has a
// preheader, one latch and exit blocks of its own, and its values leave it only through their phis.
#include "compiler/lower/kernel_passes.h"
#include "compiler/optimizer.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

void unifyExits(Function& function) {
  SmallVector<Instruction*> exits;
  for (BasicBlock& block : function)
    if (succ_empty(&block))
      exits.push_back(block.getTerminator());
  if (exits.size() == 1 && isa<ReturnInst>(exits.front()))
    return;
  Type* type = function.getReturnType();
  BasicBlock* exit = BasicBlock::Create(function.getContext(), "exit", &function);
  IRBuilder<> builder(exit);
  PHINode* result = type->isVoidTy() ? nullptr : builder.CreatePHI(type, exits.size());
  ReturnInst::Create(function.getContext(), result, exit);
  for (Instruction* terminator : exits) {
    if (result)
      result->addIncoming(isa<ReturnInst>(terminator) ? terminator->getOperand(0)
                                                      : Constant::getNullValue(type),
                          terminator->getParent());
    BranchInst::Create(exit, terminator->getParent());
    terminator->eraseFromParent();
  }
}

} // namespace

void structureControlFlow(KernelState& state) {
  Function& function = *state.function;
  state.optimizer.run(function, "lower-switch");
  for (BasicBlock& block : function)
    ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(function);
  unifyExits(function);
  EliminateUnreachableBlocks(function);
  state.optimizer.run(function, "fix-irreducible,loop-simplify,lcssa");
}

} // namespace lanewise::compiler
