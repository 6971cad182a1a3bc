// Truncates vectors of 64-bit integers to 32 bits with a shuffle.
//
// Only for targets on which that is faster. Runs after the last optimisation, which would turn the
// shuffle back.
#include "compiler/finish/passes.h"
#include "compiler/ir/vectors.h"
#include "compiler/target/target.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {

void shuffleTruncations(KernelState& state) {
  using namespace PatternMatch;
  const unsigned fewest = state.target.abilities().shuffledTruncationLanes;
  if (fewest == 0)
    return;
  for (TruncInst* cut : instructionsOf<TruncInst>(*state.function)) {
    const unsigned count = elementCount(cut->getType());
    // The back end knows a better way to the high half of a product.
    if (count < fewest || !cut->getSrcTy()->isIntOrIntVectorTy(64) ||
        !cut->getType()->isIntOrIntVectorTy(32) ||
        match(cut->getOperand(0), m_Shr(m_Mul(m_Value(), m_Value()), m_SpecificInt(32))))
      continue;
    IRBuilder<> builder(cut);
    Value* halves = builder.CreateBitCast(cut->getOperand(0),
                                          FixedVectorType::get(builder.getInt32Ty(), 2 * count));
    replaceAndErase(*cut, builder.CreateShuffleVector(halves, createStrideMask(0, 2, count)));
  }
}

} // namespace lanewise::compiler
