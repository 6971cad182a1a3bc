#include "compiler/analysis/kernel_traits.h"

#include "compiler/ir/call_graph.h"
#include "compiler/ir/kernel_state.h"
#include "compiler/ir/primitives.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Two vectors of floats with AVX2 and one with AVX-512. It is the same for every CPU, since a
/// kernel's results depend on it.
constexpr uint32_t defaultSubGroupSize = 16;

void notePrimitive(Primitive primitive, abi::KernelTraits& traits) {
  traits.usesBarriers |= primitive == Primitive::Barrier;
  traits.usesSubGroups |= isSubGroupOperation(primitive) || primitive == Primitive::SubGroupId ||
                          primitive == Primitive::SubGroupLane;
  traits.usesGroups |= is_contained(
      {Primitive::LocalId, Primitive::GroupId, Primitive::LocalSize, Primitive::LocalLinearId},
      primitive);
  traits.cooperates |= primitive == Primitive::GroupScratch;
}

bool isLocalPointer(const Argument& argument) {
  return argument.getType() == PointerType::get(argument.getContext(), LocalSpace);
}

uint64_t inlinedSize(const Function& kernel) {
  constexpr uint64_t enough = 1 << 30;
  DenseMap<const Function*, uint64_t> sizes;
  for (const Function* function : calleesFirst(kernel)) {
    uint64_t size = 0;
    for (const Instruction& instruction : instructions(*function)) {
      // Until the optimiser has run, every variable is in memory.
      const Value* pointer = getLoadStorePointerOperand(&instruction);
      size += !isa_and_present<AllocaInst>(pointer) && !isa<AllocaInst>(instruction) &&
              !instruction.isLifetimeStartOrEnd();
      const Function* callee = definedCallee(instruction);
      if (callee && !callee->hasFnAttribute(Attribute::Cold))
        size += sizes.lookup(callee);
    }
    sizes[function] = std::min(size, enough);
  }
  return sizes.lookup(&kernel);
}

} // namespace

abi::KernelTraits analyzeKernel(const Function& kernel) {
  const DataLayout& dataLayout = kernel.getDataLayout();
  abi::KernelTraits traits;
  SetVector<GlobalVariable*> variables;
  for (const Function* function : calleesFirst(kernel)) {
    variables.set_union(localVariablesOf(*function));
    traits.hasLoops |= !function->hasFnAttribute(Attribute::Cold) && hasLoop(*function);
    for (const Instruction& instruction : instructions(*function)) {
      notePrimitive(calledPrimitive(&instruction), traits);
      traits.usesSubGroups |= callsSharedFunction(&instruction);
      const auto* slot = dyn_cast<AllocaInst>(&instruction);
      if (slot && slot->getAllocatedType()->isAggregateType())
        traits.privateBytes = SaturatingAdd<uint64_t>(
            traits.privateBytes, dataLayout.getTypeAllocSize(slot->getAllocatedType()));
    }
  }
  for (const GlobalVariable* variable : variables)
    traits.localBytes = SaturatingAdd<uint64_t>(
        traits.localBytes, dataLayout.getTypeAllocSize(variable->getValueType()));
  traits.cooperates |= traits.usesBarriers || traits.usesSubGroups || !variables.empty() ||
                       any_of(kernel.args(), isLocalPointer);
  traits.usesGroups |= traits.cooperates;
  traits.instructions = inlinedSize(kernel);

  const MDNode* required = kernel.getMetadata("intel_reqd_sub_group_size");
  traits.subGroupSize = required
                            ? mdconst::extract<ConstantInt>(required->getOperand(0))->getZExtValue()
                            : defaultSubGroupSize;
  return traits;
}

} // namespace lanewise::compiler
