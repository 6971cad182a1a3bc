// Gives OpenCL's meaning to code that LLVM would treat as undefined.
//
// Runs before any optimisation. Leaves no trap and no `unreachable`: both return, which in a kernel
// ends that work-item alone. Leaves no division whose divisor can be zero, no access that faults if
// a buffer is misaligned, and none of the hints
// that hold for one work-item but not for a vector of them.
#include "compiler/ir/primitives.h"
#include "compiler/ir/traps.h"
#include "compiler/prepare/passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

void dropHint(IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {

  case Intrinsic::assume:
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
  case Intrinsic::prefetch:
    call.eraseFromParent();
    return;
  default:
    return;
  }
}

/// Programs pass host memory that is aligned for its elements but not for their vectors.
void distrustAlignment(Instruction& instruction) {
  auto trusted = [](const Value* pointer, MaybeAlign claimed) {
    const bool ours = pointer->getType()->getPointerAddressSpace() == PrivateSpace;
    return ours ? claimed.valueOrOne() : std::min(claimed.valueOrOne(), Align(8));
  };
  if (const Value* pointer = getLoadStorePointerOperand(&instruction))
    setLoadStoreAlignment(&instruction, trusted(pointer, getLoadStoreAlignment(&instruction)));
  if (auto* block = dyn_cast<MemIntrinsic>(&instruction))
    block->setDestAlignment(trusted(block->getRawDest(), block->getDestAlign()));
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
    copy->setSourceAlignment(trusted(copy->getRawSource(), copy->getSourceAlign()));
}

} // namespace

void defineBehavior(KernelState& state) {
  Function& function = *state.function;
  returnFromTraps(function);
  for (Argument& argument : function.args())
    argument.removeAttr(Attribute::Alignment);
  for_each(instructions(function), distrustAlignment);
  for (IntrinsicInst* call : instructionsOf<IntrinsicInst>(function))
    dropHint(*call);
  for (BinaryOperator* division : instructionsOf<BinaryOperator>(function)) {
    if (!division->isIntDivRem())
      continue;
    // Zero is the one value that an unsigned maximum with 1 changes, whatever the signedness.
    IRBuilder<> builder(division);
    division->setOperand(1,
                         builder.CreateBinaryIntrinsic(Intrinsic::umax, division->getOperand(1),
                                                       ConstantInt::get(division->getType(), 1)));
  }
}

} // namespace lanewise::compiler
