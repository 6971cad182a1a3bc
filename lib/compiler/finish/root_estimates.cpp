// Turns estimates of 1 / sqrt(x) into the CPU's instruction for that.
//
// Leaves nothing that createRootEstimate() made.
#include "compiler/finish/passes.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/vectors.h"
#include "compiler/target/target.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

Value* estimateElements(IRBuilderBase& builder, const Target& target, Value* vector) {
  const unsigned count = elementCount(vector->getType());
  const unsigned bits = vector->getType()->getScalarSizeInBits();
  const unsigned perRegister =
      std::clamp<unsigned>(PowerOf2Ceil(count) * bits, target.abilities().blockBits,
                           target.vectorBits()) /
      bits;
  SmallVector<Value*> registers;
  for (unsigned first = 0; first < count; first += perRegister) {
    const unsigned used = std::min(perRegister, count - first);
    registers.push_back(target.estimateInverseRoot(
        builder, builder.CreateShuffleVector(
                     vector, createSequentialMask(first, used, perRegister - used))));
  }
  return builder.CreateShuffleVector(concatenate(builder, registers),
                                     createSequentialMask(0, count, 0));
}

} // namespace

void lowerRootEstimates(KernelState& state) {
  for (IntrinsicInst* call : instructionsOf<IntrinsicInst>(*state.function)) {
    Type* type = call->getType();
    if (!isRootEstimate(*call))
      continue;
    IRBuilder<> builder(call);
    Value* vector = builder.CreateBitCast(
        call->getArgOperand(0), FixedVectorType::get(type->getScalarType(), elementCount(type)));
    replaceAndErase(*call,
                    builder.CreateBitCast(estimateElements(builder, state.target, vector), type));
  }
}

} // namespace lanewise::compiler
