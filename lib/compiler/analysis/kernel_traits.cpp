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
  traits.usesGroups |= is_contained({Primitive::LocalId, Primitive::GroupId, Primitive::LocalSize,
                                     Primitive::LocalLinearId, Primitive::GroupScratch},
                                    primitive);
}

bool isLocalPointer(const Argument& argument) {
  return argument.getType() == PointerType::get(argument.getContext(), LocalSpace);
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
  traits.usesGroups |= traits.usesBarriers || traits.usesSubGroups || !variables.empty() ||
                       any_of(kernel.args(), isLocalPointer);

  const MDNode* required = kernel.getMetadata("intel_reqd_sub_group_size");
  traits.subGroupSize = required
                            ? mdconst::extract<ConstantInt>(required->getOperand(0))->getZExtValue()
                            : defaultSubGroupSize;
  return traits;
}

} // namespace lanewise::compiler
