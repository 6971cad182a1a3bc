// Keeps masks in the form that a CPU without mask registers compares into and blends with: a lane
// of all ones or all zeros.
//
// Left alone, the back end packs a vector of i1 into bytes between blocks and around logic, and
// unpacks it at each use. Runs after the last optimisation. Leaves a vector of i1 only between a
// comparison and its extension, or between a sign test and its one user.
#include "compiler/finish/passes.h"
#include "compiler/ir/vectors.h"
#include "compiler/target/target.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

bool isMask(const Value* value) {
  return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

/// Whether `value` makes a mask out of masks.
bool isMaskLogic(const Value* value) {
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction && isMask(value) &&
         (instruction->isBitwiseLogicOp() ||
          isa<PHINode, SelectInst, FreezeInst, ShuffleVectorInst>(instruction));
}

class MaskWidener {
public:
  MaskWidener(Function& function, const Target& target)
      : function_(function), target_(target), builder_(function.getContext()) {}

  void run() {
    SmallVector<Instruction*> masks;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
      for (Instruction& instruction : *block)
        if (isMask(&instruction))
          masks.push_back(&instruction);
    chooseLaneSizes(masks);
    for (Instruction* mask : masks) {
      Value* wide = widen(*mask);
      wide_[mask] = wide;
    }
    for (Instruction* mask : masks) {
      if (auto* phi = dyn_cast<PHINode>(mask))
        for (const auto [from, value] : zip(phi->blocks(), phi->incoming_values()))
          cast<PHINode>(wide_[phi])->addIncoming(wideOf(value, *phi), from);
      for (Use& use : make_early_inc_range(mask->uses()))
        if (needsRewrite(use))
          rewrite(use);
    }
  }

private:
  /// Masks that logic connects share a lane size: the one that most of their comparisons have.
  void chooseLaneSizes(ArrayRef<Instruction*> masks) {
    for (Instruction* mask : masks) {
      families_.insert(mask);
      if (isMaskLogic(mask))
        for (Value* operand : mask->operands())
          if (isMask(operand) && isa<Instruction>(operand))
            families_.unionSets(mask, cast<Instruction>(operand));
    }
    for (Instruction* mask : masks)
      if (isa<CmpInst>(mask))
        longVotes_[families_.getLeaderValue(mask)] +=
            mask->getOperand(0)->getType()->getScalarSizeInBits() > 32 ? 1 : -1;
  }

  Type* wideType(const Value* value, Instruction& member) const {
    return value->getType()->getWithNewBitWidth(
        longVotes_.lookup(families_.getLeaderValue(&member)) > 0 ? 64 : 32);
  }

  Value* wideOf(Value* mask, Instruction& user) {
    Value* known = wide_.lookup(mask);
    return known ? known : builder_.CreateSExt(mask, wideType(mask, user));
  }

  Value* widen(Instruction& mask) {
    Type* type = wideType(&mask, mask);
    if (!isMaskLogic(&mask)) {
      builder_.SetInsertPoint(*mask.getInsertionPointAfterDef());
      return builder_.CreateSExt(&mask, type);
    }
    builder_.SetInsertPoint(&mask);
    if (const auto* phi = dyn_cast<PHINode>(&mask))
      return builder_.CreatePHI(type, phi->getNumIncomingValues());
    if (isa<SelectInst>(mask) && isMask(mask.getOperand(0))) {
      // No pass that reasons about poison runs after this one, so plain logic will do.
      Value* condition = wideOf(mask.getOperand(0), mask);
      Value* whenTrue = wideOf(mask.getOperand(1), mask);
      Value* whenFalse = wideOf(mask.getOperand(2), mask);
      if (PatternMatch::match(whenTrue, PatternMatch::m_AllOnes()))
        return builder_.CreateOr(condition, whenFalse);
      whenTrue = builder_.CreateAnd(condition, whenTrue);
      if (PatternMatch::match(whenFalse, PatternMatch::m_Zero()))
        return whenTrue;
      return builder_.CreateOr(whenTrue,
                               builder_.CreateAnd(builder_.CreateNot(condition), whenFalse));
    }
    Instruction* copy = mask.clone();
    copy->mutateType(type);
    for (Use& operand : copy->operands())
      if (isMask(operand))
        operand.set(wideOf(operand, mask));
    return builder_.Insert(copy);
  }

  bool needsRewrite(const Use& use) const {
    const auto* user = cast<Instruction>(use.getUser());
    const auto* mask = cast<Instruction>(use.get());
    if (isMaskLogic(user) || user == wide_.lookup(mask))
      return false;
    return isMaskLogic(mask) || user->getParent() != mask->getParent() || isa<BitCastInst>(user);
  }

  /// Folds the registers of a mask into one before asking whether any or all of its lanes are set.
  bool rewriteTest(User& test, Value* wide) {
    using namespace PatternMatch;
    const auto* compare = dyn_cast<ICmpInst>(&test);
    const bool forAll = match(&test, m_ICmp(m_Value(), m_AllOnes()));
    if (!compare || !compare->isEquality() || !(forAll || match(compare->getOperand(1), m_Zero())))
      return false;
    builder_.SetInsertPoint(cast<Instruction>(&test));
    while (wide->getType()->getPrimitiveSizeInBits() > target_.vectorBits() &&
           elementCount(wide->getType()) % 2 == 0) {
      const unsigned half = elementCount(wide->getType()) / 2;
      Value* low = builder_.CreateShuffleVector(wide, createSequentialMask(0, half, 0));
      Value* high = builder_.CreateShuffleVector(wide, createSequentialMask(half, half, 0));
      wide = forAll ? builder_.CreateAnd(low, high) : builder_.CreateOr(low, high);
    }
    Type* bits = builder_.getIntNTy(elementCount(wide->getType()));
    test.setOperand(0, builder_.CreateBitCast(builder_.CreateIsNeg(wide), bits));
    test.setOperand(1, forAll ? Constant::getAllOnesValue(bits) : Constant::getNullValue(bits));
    return true;
  }

  void rewrite(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    Value* wide = wide_.at(use.get());
    if (isa<BitCastInst>(user) && user->getType()->isIntegerTy())
      for (User* test : make_early_inc_range(user->users()))
        rewriteTest(*test, wide);
    builder_.SetInsertPoint(user);
    use.set(builder_.CreateIsNeg(wide));
  }

  Function& function_;
  const Target& target_;
  IRBuilder<> builder_;
  EquivalenceClasses<Instruction*> families_;
  DenseMap<const Instruction*, int> longVotes_;
  DenseMap<const Value*, Value*> wide_;
};

} // namespace

void widenMasks(KernelState& state) {
  if (!state.target.abilities().hasMaskRegisters)
    MaskWidener(*state.function, state.target).run();
}

} // namespace lanewise::compiler
