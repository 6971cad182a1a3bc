// Rewrites `p += step` in a loop as a start that differs between lanes plus an offset that doesn't.
//
// Assumes structured control flow. Leaves no such phi whose start or step is guessed, since a guess
// can't go round a loop, and none that is a vector of pointers, which is dear to step and to gather
// from.
#include "compiler/analysis/unbound_shapes.h"
#include "compiler/vectorize/passes.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::compiler {
namespace {

/// Whether only the low 32 bits of `phi` matter, as when an `int` is stepped by a `size_t`.
bool isNarrow(const PHINode& phi) {
  return phi.getType()->isIntegerTy(64) && all_of(phi.users(), [](const User* user) {
           const APInt* constant = nullptr;
           return (isa<TruncInst>(user) && user->getType()->getScalarSizeInBits() <= 32) ||
                  (match(user, m_Shl(m_Value(), m_APInt(constant))) && constant->uge(32)) ||
                  (match(user, m_And(m_Value(), m_APInt(constant))) && constant->isIntN(32));
         });
}

/// The additions of uniform amounts that lead from `phi` to `next`, last first.
std::optional<SmallVector<Instruction*>> uniformSteps(const PHINode& phi, Value* next,
                                                      const ShapeAnalysis& shapes) {
  SmallVector<Instruction*> steps;
  while (next != &phi) {
    if (isNarrow(phi) &&
        match(next,
              m_CombineOr(m_AShr(m_Shl(m_Specific(&phi), m_SpecificInt(32)), m_SpecificInt(32)),
                          m_And(m_Specific(&phi), m_SpecificInt(0xffffffff)))))
      break;
    auto* step = dyn_cast<Instruction>(next);
    if (!step || (!isa<GetElementPtrInst>(step) && step->getOpcode() != Instruction::Add))
      return std::nullopt;
    if (isa<BinaryOperator>(step) && shapes.shapeOf(step->getOperand(0)).isUniform())
      cast<BinaryOperator>(step)->swapOperands();
    if (!all_of(drop_begin(step->operands()),
                [&](const Value* amount) { return shapes.shapeOf(amount).isUniform(); }))
      return std::nullopt;
    steps.push_back(step);
    next = step->getOperand(0);
  }
  return steps;
}

void separate(PHINode& phi, const Loop& loop, ArrayRef<Instruction*> steps) {
  const DataLayout& dataLayout = phi.getDataLayout();
  const bool isPointer = phi.getType()->isPointerTy();
  Type* type = isPointer ? dataLayout.getIndexType(phi.getType()) : phi.getType();
  IRBuilder<> builder(&phi);
  PHINode* offset = builder.CreatePHI(type, 2, "offset");
  Value* next = offset;
  for (Instruction* step : reverse(steps)) {
    builder.SetInsertPoint(step);
    next = builder.CreateAdd(next, isPointer ? emitGEPOffset(&builder, dataLayout, step, true)
                                             : step->getOperand(1));
  }
  offset->addIncoming(Constant::getNullValue(type), loop.getLoopPreheader());
  offset->addIncoming(next, loop.getLoopLatch());

  // The high bits of a narrow phi may now differ, so nothing is known about them any more.
  for (User* user : phi.users())
    cast<Instruction>(user)->dropPoisonGeneratingFlags();
  Value* start = phi.getIncomingValueForBlock(loop.getLoopPreheader());
  builder.SetInsertPoint(loop.getHeader()->getFirstNonPHIIt());
  replaceAndErase(phi, isPointer ? builder.CreatePtrAdd(start, offset)
                                 : builder.CreateAdd(start, offset));
}

bool separateOnce(Function& function, unsigned width) {
  // Before the ids are bound, this lets the choice of a form see the loops as they will be.
  const ShapeAnalysis shapes =
      readsId(function, 0) ? shapesAlong(function, 0, 8) : ShapeAnalysis(function, width);
  SmallVector<std::tuple<PHINode*, const Loop*, SmallVector<Instruction*>>> found;
  for (const Loop* loop : shapes.order().loops().getLoopsInPreorder()) {
    for (PHINode& phi : loop->getHeader()->phis()) {
      const Shape start = shapes.shapeOf(phi.getIncomingValueForBlock(loop->getLoopPreheader()));
      if (shapes.shapeOf(&phi).kind != Shape::Varying ||
          (start.kind == Shape::Varying && !phi.getType()->isPointerTy()))
        continue;
      if (auto steps =
              uniformSteps(phi, phi.getIncomingValueForBlock(loop->getLoopLatch()), shapes))
        found.emplace_back(&phi, loop, std::move(*steps));
    }
  }
  for (const auto& [phi, loop, steps] : found)
    separate(*phi, *loop, steps);
  return !found.empty();
}

} // namespace

void separateInductions(KernelState& state) {
  // An outer loop's induction can be the start of an inner one's.
  while (separateOnce(*state.function, state.form.width)) {
  }
}

} // namespace lanewise::compiler
