#include "compiler/analysis/updates.h"

using namespace llvm;

namespace lanewise::compiler {

AtomicRMWInst::BinOp operationOf(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update.getOperation();
}

bool isBlindUpdate(const Instruction* access) {
  const auto* update = dyn_cast<AtomicRMWInst>(access);
  return update && update->use_empty() && !update->isVolatile() &&
         update->getOrdering() == AtomicOrdering::Monotonic &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::And, AtomicRMWInst::Or,
                       AtomicRMWInst::Xor, AtomicRMWInst::Min, AtomicRMWInst::Max,
                       AtomicRMWInst::UMin, AtomicRMWInst::UMax},
                      operationOf(*update));
}

} // namespace lanewise::compiler
