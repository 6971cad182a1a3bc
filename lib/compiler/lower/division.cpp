// Makes integer division safe, and fast on vectors.
//
// Runs after the last optimisation. Leaves no division that can trap, whatever an inactive lane
// holds. The CPU has no vector integer division, so vectors divide in floating point, which is
// exact up to 32 bits, and a divisor that all lanes share becomes a multiplication.
#include "compiler/lower/kernel_passes.h"
#include "compiler/optimizer.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/DivisionByConstantInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

bool isSigned(const BinaryOperator& division) {
  return division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
}

bool isRemainder(const BinaryOperator& division) {
  return division.getOpcode() == Instruction::URem || division.getOpcode() == Instruction::SRem;
}

/// Divides by 1 where the CPU would trap. That also gives the wrapped result of INT_MIN / -1.
void guard(BinaryOperator& division) {
  IRBuilder<> builder(&division);
  Type* type = division.getType();
  Value* dividend = builder.CreateFreeze(division.getOperand(0));
  Value* divisor = builder.CreateFreeze(division.getOperand(1));
  Value* traps = builder.CreateIsNull(divisor);
  if (isSigned(division)) {
    Value* least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    traps = builder.CreateOr(
        traps, builder.CreateAnd(builder.CreateICmpEQ(dividend, least),
                                 builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
  }
  division.setOperand(0, dividend);
  division.setOperand(1, builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
}

/// Does `division` on vectors of at most 32 bits. `divisor` is a scalar if all lanes share it.
Value* divideInFloatingPoint(IRBuilder<>& builder, const BinaryOperator& division, bool isSigned,
                             Value* dividend, Value* divisor) {
  auto* type = cast<VectorType>(dividend->getType());
  Type* real = type->getScalarSizeInBits() <= 16 ? builder.getFloatTy() : builder.getDoubleTy();
  auto toReal = [&](Value* value) {
    return builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, value,
                              value->getType()->getWithNewType(real));
  };
  Value* exact = nullptr;
  if (divisor->getType()->isVectorTy()) {
    exact = builder.CreateFDiv(toReal(dividend), toReal(divisor));
  } else {
    // Too large by more than the rounding errors, and by less than reaches the next quotient.
    const double excess = real->isFloatTy() ? 0x1p-20 : 0x1p-40;
    Value* reciprocal = builder.CreateFDiv(ConstantFP::get(real, 1 + excess), toReal(divisor));
    exact = builder.CreateFMul(toReal(dividend),
                               builder.CreateVectorSplat(type->getElementCount(), reciprocal));
    divisor = builder.CreateVectorSplat(type->getElementCount(), divisor);
  }
  Value* quotient = builder.CreateFreeze(builder.CreateFPToSI(exact, type->getWithNewBitWidth(32)));
  quotient = builder.CreateTrunc(quotient, type);
  // The signed conversion is much cheaper, and only a division by 1 can overflow it.
  if (!isSigned && type->getScalarSizeInBits() == 32)
    quotient = builder.CreateSelect(builder.CreateICmpEQ(divisor, ConstantInt::get(type, 1)),
                                    dividend, quotient);
  return isRemainder(division) ? builder.CreateSub(dividend, builder.CreateMul(quotient, divisor))
                               : quotient;
}

Value* sharedOrVector(Value* divisor) {
  Value* shared = getSplatValue(divisor);
  return shared ? shared : divisor;
}

/// Indices rarely need 64 bits: test for that, and else divide lane by lane.
void divideLongVectors(BinaryOperator& division) {
  IRBuilder<> builder(&division);
  Type* type = division.getType();
  Value* bits = builder.CreateOrReduce(
      builder.CreateFreeze(builder.CreateOr(division.getOperand(0), division.getOperand(1))));
  Value* small = builder.CreateIsNull(builder.CreateLShr(bits, 31));
  Instruction* narrowEnd = nullptr;
  Instruction* wideEnd = nullptr;
  SplitBlockAndInsertIfThenElse(small, &division, &narrowEnd, &wideEnd,
                                MDBuilder(division.getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(&division);
  PHINode* result = builder.CreatePHI(type, 2);
  division.replaceAllUsesWith(result);

  builder.SetInsertPoint(narrowEnd);
  auto narrow = [&](Value* value) {
    return builder.CreateTrunc(value, value->getType()->getWithNewBitWidth(32));
  };
  Value* dividend = narrow(division.getOperand(0));
  Value* divisor = narrow(sharedOrVector(division.getOperand(1)));
  result->addIncoming(
      builder.CreateZExt(divideInFloatingPoint(builder, division, true, dividend, divisor), type),
      narrowEnd->getParent());

  division.moveBefore(wideEnd->getIterator());
  guard(division);
  result->addIncoming(&division, wideEnd->getParent());
}

/// The upper half of a product of 64-bit lanes, from four products of their halves.
Value* multiplyHigh(IRBuilder<>& builder, Value* value, const APInt& factor) {
  auto times = [&](Value* half, unsigned shift) {
    return builder.CreateMul(
        half, ConstantInt::get(value->getType(), factor.extractBitsAsZExtValue(32, shift)));
  };
  auto low = [&](Value* whole) { return builder.CreateAnd(whole, 0xffffffff); };
  auto high = [&](Value* whole) { return builder.CreateLShr(whole, 32); };
  Value* lower = low(value);
  Value* upper = high(value);
  Value* carried = high(times(lower, 0));
  Value* first = builder.CreateAdd(times(upper, 0), carried);
  Value* second = times(lower, 32);
  carried = high(builder.CreateAdd(low(first), second));
  carried = builder.CreateAdd(high(first), carried);
  return builder.CreateAdd(times(upper, 32), carried);
}

/// The back end would take each lane out to multiply it.
void divideLongsByConstant(BinaryOperator& division) {
  using namespace PatternMatch;
  const APInt* divisor = nullptr;
  if (!division.getType()->isVectorTy() || !division.getType()->isIntOrIntVectorTy(64) ||
      !match(division.getOperand(1), m_APInt(divisor)) || !divisor->isStrictlyPositive() ||
      divisor->isPowerOf2())
    return;
  IRBuilder<> builder(&division);
  Value* dividend = division.getOperand(0);
  Value* sign = isSigned(division)
                    ? builder.CreateSExt(builder.CreateIsNeg(dividend), division.getType())
                    : nullptr;
  auto withSign = [&](Value* value) {
    return sign ? builder.CreateSub(builder.CreateXor(value, sign), sign) : value;
  };
  const auto magic = UnsignedDivisionByConstantInfo::get(*divisor);
  Value* magnitude = withSign(dividend);
  Value* quotient =
      multiplyHigh(builder, builder.CreateLShr(magnitude, magic.PreShift), magic.Magic);
  if (magic.IsAdd)
    quotient =
        builder.CreateAdd(builder.CreateLShr(builder.CreateSub(magnitude, quotient), 1), quotient);
  quotient = withSign(builder.CreateLShr(quotient, magic.PostShift));
  replaceAndErase(division, isRemainder(division)
                                ? builder.CreateSub(
                                      dividend, builder.CreateMul(quotient, division.getOperand(1)))
                                : quotient);
}

bool hasHarmlessConstantDivisor(const BinaryOperator& division) {
  using namespace PatternMatch;
  return match(division.getOperand(1), m_CheckedInt([](const APInt& value) {
                 return !value.isZero() && !value.isAllOnes();
               }));
}

constexpr StringLiteral hiddenPrefix = "__lanewise_hidden_division_";

void revealDivisions(Function& function) {
  for (CallInst* call : instructionsOf<CallInst>(function)) {
    if (!call->getCalledOperand()->getName().starts_with(hiddenPrefix))
      continue;
    const auto opcode = static_cast<Instruction::BinaryOps>(
        cast<ConstantInt>(call->getArgOperand(0))->getZExtValue());
    replaceAndErase(*call, IRBuilder<>(call).Insert(BinaryOperator::Create(
                               opcode, call->getArgOperand(1), call->getArgOperand(2))));
  }
}

} // namespace

// LLVM won't move a division that might trap out of a loop, but it moves a pure call.
void hideDivisions(KernelState& state) {
  for (BinaryOperator* division : instructionsOf<BinaryOperator>(*state.function)) {
    Type* type = division->getType();
    if (!division->isIntDivRem() || type->isVectorTy() || hasHarmlessConstantDivisor(*division))
      continue;
    IRBuilder<> builder(division);
    FunctionCallee hidden = division->getModule()->getOrInsertFunction(
        (hiddenPrefix + Twine(type->getIntegerBitWidth())).str(), type, builder.getInt32Ty(), type,
        type);
    auto* declaration = cast<Function>(hidden.getCallee());
    declaration->setDoesNotAccessMemory();
    declaration->setDoesNotThrow();
    declaration->setWillReturn();
    declaration->setSpeculatable();
    replaceAndErase(*division,
                    builder.CreateCall(hidden, {builder.getInt32(division->getOpcode()),
                                                division->getOperand(0), division->getOperand(1)}));
  }
}

void lowerDivision(KernelState& state) {
  revealDivisions(*state.function);
  bool changed = false;
  for (BinaryOperator* division : instructionsOf<BinaryOperator>(*state.function)) {
    if (!division->isIntDivRem())
      continue;
    Type* type = division->getType();
    changed = true;
    if (hasHarmlessConstantDivisor(*division)) {
      divideLongsByConstant(*division);
    } else if (type->isVectorTy() && type->getScalarSizeInBits() <= 32) {
      IRBuilder<> builder(division);
      replaceAndErase(*division, divideInFloatingPoint(builder, *division, isSigned(*division),
                                                       division->getOperand(0),
                                                       sharedOrVector(division->getOperand(1))));
    } else if (type->isVectorTy()) {
      divideLongVectors(*division);
    } else {
      guard(*division);
    }
  }
  // This sets reciprocals up outside loops, and lets a quotient and its remainder share a guard.
  if (changed && state.optimize && state.function->getInstructionCount() < hugeFunction)
    state.optimizer.run(*state.function, "early-cse,loop-mssa(licm)");
}

} // namespace lanewise::compiler
