// Turns atomic operations on local memory into plain ones, since one thread runs the whole group.
//
// Assumes that the vectoriser has already put the lanes' operations one after the other.
#include "compiler/lower/kernel_passes.h"
#include "compiler/primitives.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace lanewise::compiler {

void unlockLocalAtomics(KernelState& state) {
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
  }
}

} // namespace lanewise::compiler
