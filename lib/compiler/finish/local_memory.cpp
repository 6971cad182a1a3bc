// Makes use of one thread running the whole group: nobody else sees its local memory.
//
// Assumes that lanes and rows are already in their final order. Leaves atomic operations on local
// memory as plain ones, and each store with Mark::Overhang as a load, a blend and a plain store.
#include "compiler/finish/passes.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace lanewise::compiler {

namespace {

void blendInPlace(Instruction& store) {
  IRBuilder<> builder(&store);
  Value* value = store.getOperand(0);
  Value* address = store.getOperand(1);
  Value* old = builder.CreateAlignedLoad(value->getType(), address, Align(1));
  builder.CreateAlignedStore(builder.CreateSelect(store.getOperand(2), value, old), address,
                             Align(1));
  store.eraseFromParent();
}

} // namespace

void simplifyLocalAccesses(KernelState& state) {
  for (Instruction* instruction : instructionsOf<Instruction>(*state.function)) {
    auto* update = dyn_cast<AtomicRMWInst>(instruction);
    auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction);
    auto* store = dyn_cast<StoreInst>(instruction);
    if (update && update->getPointerAddressSpace() == LocalSpace)
      lowerAtomicRMWInst(update);
    else if (exchange && exchange->getPointerAddressSpace() == LocalSpace)
      lowerAtomicCmpXchgInst(exchange);
    else if (store && store->getPointerAddressSpace() == LocalSpace)
      store->setAtomic(AtomicOrdering::NotAtomic);
    else if (hasMark(*instruction, Mark::Overhang))
      blendInPlace(*instruction);
  }
}

} // namespace lanewise::compiler
