// Optimises the loops that run once for a whole vector, as in `if (id == 0) for (...)`.
//
// Assumes vector code, in which such a loop has nothing but scalars. LLVM's own vectoriser may then
// take several iterations at once. It leaves the other loops alone, and reorders no rounding.
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/vectorize/passes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

bool isSerial(const Loop* loop) {
  const BasicBlock& body = *loop->getHeader();
  return loop->getNumBlocks() == 1 && any_of(body, IsaPred<LoadInst>) &&
         none_of(body, [](const Instruction& value) {
           return calledPrimitive(&value) != Primitive::None || value.getType()->isVectorTy() ||
                  any_of(value.operand_values(),
                         [](const Value* operand) { return operand->getType()->isVectorTy(); });
         });
}

} // namespace

void optimizeSerialLoops(KernelState& state) {
  if (state.form.rows != 1)
    return;
  const DominatorTree dominators(*state.function);
  if (any_of(LoopInfo(dominators).getLoopsInPreorder(), isSerial))
    state.optimizer.run(
        *state.function,
        "instcombine<no-verify-fixpoint>,loop-simplify,loop-load-elim,loop-vectorize,simplifycfg");
}

} // namespace lanewise::compiler
