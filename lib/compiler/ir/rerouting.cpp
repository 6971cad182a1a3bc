#include "compiler/ir/rerouting.h"

#include "compiler/ir/kernel_state.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace lanewise::compiler {

ValuesInVariables::ValuesInVariables(Function& function) : function_(function) {
  for (Instruction* value : instructionsOf<Instruction>(function)) {
    const bool leavesBlock = any_of(value->users(), [&](const User* user) {
      return isa<PHINode>(user) || cast<Instruction>(user)->getParent() != value->getParent();
    });
    if (leavesBlock && !value->getParent()->isEntryBlock())
      variables_.push_back(DemoteRegToStack(*value));
  }
  for (PHINode* phi : instructionsOf<PHINode>(function))
    if (AllocaInst* variable = DemotePHIToStack(phi))
      variables_.push_back(variable);
}

ValuesInVariables::~ValuesInVariables() {
  DominatorTree dominators(function_);
  PromoteMemToReg(variables_, dominators);
}

AllocaInst* ValuesInVariables::addVariable(Type* type) {
  return variables_.emplace_back(new AllocaInst(type, 0, "", function_.getEntryBlock().begin()));
}

Detour::Detour(ValuesInVariables& values, LLVMContext& context)
    : destination_(values.addVariable(Type::getInt32Ty(context))) {}

ConstantInt* Detour::numberOf(BasicBlock* destination) {
  return ConstantInt::get(Type::getInt32Ty(destination->getContext()),
                          numbers_.try_emplace(destination, numbers_.size()).first->second);
}

void Detour::divert(Edge edge, BasicBlock* via) {
  IRBuilder<> builder(BasicBlock::Create(via->getContext(), "detour", via->getParent(), via));
  builder.CreateStore(numberOf(edge.to), destination_);
  builder.CreateBr(via);
  edge.from->getTerminator()->replaceSuccessorWith(edge.to, builder.GetInsertBlock());
}

Value* Detour::isBoundFor(IRBuilderBase& builder, ArrayRef<BasicBlock*> destinations) {
  Value* number = builder.CreateLoad(builder.getInt32Ty(), destination_);
  return builder.CreateOr(map_to_vector(destinations, [&](BasicBlock* destination) {
    return builder.CreateICmpEQ(number, numberOf(destination));
  }));
}

void Detour::forgetAt(BasicBlock* block) {
  new StoreInst(Constant::getAllOnesValue(destination_->getAllocatedType()), destination_,
                block->begin());
}

void Detour::dispatch(BasicBlock* block, const Routes& routes, BasicBlock* otherwise) {
  IRBuilder<> builder(block);
  for (const auto& [step, destinations] : routes) {
    BasicBlock* next = BasicBlock::Create(block->getContext(), "dispatch", block->getParent(),
                                          builder.GetInsertBlock()->getNextNode());
    builder.CreateCondBr(isBoundFor(builder, destinations), step, next);
    builder.SetInsertPoint(next);
  }
  builder.CreateBr(otherwise);
}

void Detour::dispatch(BasicBlock* block, ArrayRef<BasicBlock*> destinations) {
  Routes routes;
  for (BasicBlock* destination : destinations.drop_back())
    routes[destination].push_back(destination);
  dispatch(block, routes, destinations.back());
}

} // namespace lanewise::compiler
