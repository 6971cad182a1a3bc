// Makes a store to some components of a vector in memory leave the others alone.
//
// Clang loads the whole vector, changes it and stores all of it, which loses what other work-items
// wrote to the other components in between. Assumes that no optimiser has moved the load. Leaves
// one store for each component that changes, unless the vector is private.
#include "compiler/ir/kernel_state.h"
#include "compiler/ir/primitives.h"
#include "compiler/program/passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The last load from the address of `store` in its block, if nothing has been written since.
LoadInst* findOldValue(StoreInst& store) {
  for (Instruction* earlier = store.getPrevNode(); earlier; earlier = earlier->getPrevNode()) {
    if (auto* load = dyn_cast<LoadInst>(earlier);
        load && load->getPointerOperand() == store.getPointerOperand())
      return load->getType()->isVectorTy() ? load : nullptr;
    if (earlier->mayWriteToMemory())
      break;
  }
  return nullptr;
}

enum class Component { Kept, Changed, Padding };

Component classify(const Value* vector, unsigned index, const LoadInst& old) {
  for (unsigned source = index;;) {
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(vector)) {
      const int chosen = shuffle->getMaskValue(source);
      if (chosen < 0)
        return Component::Padding;
      const int count = cast<FixedVectorType>(shuffle->getOperand(0)->getType())->getNumElements();
      vector = shuffle->getOperand(chosen / count);
      source = chosen % count;
    } else if (const auto* insert = dyn_cast<InsertElementInst>(vector)) {
      const auto* position = dyn_cast<ConstantInt>(insert->getOperand(2));
      if (!position || position->equalsInt(source))
        return Component::Changed;
      vector = insert->getOperand(0);
    } else {
      return vector == &old && source == index ? Component::Kept : Component::Changed;
    }
  }
}

void narrow(StoreInst& store) {
  Value* vector = store.getValueOperand();
  auto* type = dyn_cast<FixedVectorType>(vector->getType());
  if (!type || !isa<InsertElementInst, ShuffleVectorInst>(vector) ||
      type->getScalarSizeInBits() < 8 || store.getPointerAddressSpace() == PrivateSpace)
    return;
  LoadInst* old = findOldValue(store);
  if (!old)
    return;
  IRBuilder<> builder(&store);
  auto storeComponent = [&](Value* value, Value* index) {
    builder.CreateAlignedStore(
        value, builder.CreateGEP(value->getType(), store.getPointerOperand(), index),
        commonAlignment(store.getAlign(), type->getScalarSizeInBits() / 8), store.isVolatile());
  };
  const unsigned count = type->getNumElements();
  if (auto* insert = dyn_cast<InsertElementInst>(vector); insert && insert->getOperand(0) == old) {
    Value* index = builder.CreateZExtOrTrunc(insert->getOperand(2), builder.getInt64Ty());
    storeComponent(insert->getOperand(1), builder.CreateAnd(index, PowerOf2Ceil(count) - 1));
  } else {
    const auto components =
        map_to_vector(seq(count), [&](unsigned index) { return classify(vector, index, *old); });
    if (!is_contained(components, Component::Kept))
      return;
    for (const auto [index, component] : enumerate(components))
      if (component == Component::Changed)
        storeComponent(builder.CreateExtractElement(vector, index), builder.getInt64(index));
  }
  store.eraseFromParent();
  if (old->hasOneUse() && old->user_back() == vector)
    old->setVolatile(false);
  RecursivelyDeleteTriviallyDeadInstructions(vector);
}

} // namespace

Error narrowComponentStores(Module& module, ProgramContext&) {
  for (Function& function : module)
    for (StoreInst* store : instructionsOf<StoreInst>(function))
      narrow(*store);
  return Error::success();
}

} // namespace lanewise::compiler
