// Divides vectors of integers, for which the CPU has no instruction.
//
// Up to 32 bits they divide in floating point, which is exact, and a divisor that all lanes share
// becomes a multiplication. Leaves only 64-bit divisions by a divisor for each lane, and narrower
// ones by a constant. Inactive lanes may hold anything.
#include "compiler/finish/passes.h"
#include "compiler/ir/optimizer.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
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
  auto* frozen = dyn_cast<FreezeInst>(divisor);
  Value* shared = getSplatValue(frozen ? frozen->getOperand(0) : divisor);
  return shared ? shared : divisor;
}

/// The upper half of a product of 64-bit lanes, from four products of their halves.
Value* multiplyHigh(IRBuilder<>& builder, Value* value, Value* factor) {
  auto low = [&](Value* whole) { return builder.CreateAnd(whole, 0xffffffff); };
  auto high = [&](Value* whole) { return builder.CreateLShr(whole, 32); };
  const std::array halves{low(value), high(value), low(factor), high(factor)};
  auto times = [&](unsigned own, unsigned other) {
    return builder.CreateMul(halves[own], halves[2 + other]);
  };
  Value* carried = high(times(0, 0));
  Value* first = builder.CreateAdd(times(1, 0), carried);
  Value* second = times(0, 1);
  carried = high(builder.CreateAdd(low(first), second));
  carried = builder.CreateAdd(high(first), carried);
  return builder.CreateAdd(times(1, 1), carried);
}

/// All ones where `value` is negative, if `division` is signed.
Value* signOf(IRBuilder<>& builder, const BinaryOperator& division, Value* value) {
  return isSigned(division) ? builder.CreateSExt(builder.CreateIsNeg(value), value->getType())
                            : nullptr;
}

Value* withSign(IRBuilder<>& builder, Value* value, Value* sign) {
  return sign ? builder.CreateSub(builder.CreateXor(value, sign), sign) : value;
}

/// Multiplies 64-bit lanes by 2^64 over the scalar `divisor`. That falls short by one at most.
Value* divideByReciprocal(IRBuilder<>& builder, const BinaryOperator& division, Value* divisor) {
  const ElementCount count = cast<VectorType>(division.getType())->getElementCount();
  auto splat = [&](Value* scalar) { return builder.CreateVectorSplat(count, scalar); };
  Value* sign = signOf(builder, division, division.getOperand(0));
  Value* dividend = withSign(builder, division.getOperand(0), sign);
  Value* divisorSign = signOf(builder, division, divisor);
  divisor = withSign(builder, divisor, divisorSign);
  Value* reciprocal = builder.CreateUDiv(builder.getInt64(-1), divisor);
  Value* quotient = multiplyHigh(builder, dividend, splat(reciprocal));
  Value* divisors = splat(divisor);
  Value* rest = builder.CreateSub(dividend, builder.CreateMul(quotient, divisors));
  Value* isShort = builder.CreateSExt(builder.CreateICmpUGE(rest, divisors), rest->getType());
  if (isRemainder(division))
    return withSign(builder, builder.CreateSub(rest, builder.CreateAnd(isShort, divisors)), sign);
  if (sign)
    sign = builder.CreateXor(sign, splat(divisorSign));
  return withSign(builder, builder.CreateSub(quotient, isShort), sign);
}

/// Indices rarely need 64 bits: test for that, before the slower ways.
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
  result->addIncoming(&division, wideEnd->getParent());
  builder.SetInsertPoint(&division);
  if (Value* shared = sharedOrVector(division.getOperand(1)); !shared->getType()->isVectorTy())
    replaceAndErase(division, divideByReciprocal(builder, division, shared));
}

/// The back end would take each lane out to multiply it.
void divideLongsByConstant(BinaryOperator& division) {
  using namespace PatternMatch;
  const APInt* divisor = nullptr;
  if (!match(division.getOperand(1), m_APInt(divisor)) || !divisor->isStrictlyPositive() ||
      divisor->isPowerOf2())
    return;
  IRBuilder<> builder(&division);
  Value* dividend = division.getOperand(0);
  Value* sign = signOf(builder, division, dividend);
  const auto magic = UnsignedDivisionByConstantInfo::get(*divisor);
  Value* magnitude = withSign(builder, dividend, sign);
  Value* quotient = multiplyHigh(builder, builder.CreateLShr(magnitude, magic.PreShift),
                                 ConstantInt::get(division.getType(), magic.Magic));
  if (magic.IsAdd)
    quotient =
        builder.CreateAdd(builder.CreateLShr(builder.CreateSub(magnitude, quotient), 1), quotient);
  quotient = withSign(builder, builder.CreateLShr(quotient, magic.PostShift), sign);
  replaceAndErase(division, isRemainder(division)
                                ? builder.CreateSub(
                                      dividend, builder.CreateMul(quotient, division.getOperand(1)))
                                : quotient);
}

bool dividesLongsAtRunTime(const Instruction& division) {
  return division.isIntDivRem() && division.getType()->isVectorTy() &&
         division.getType()->isIntOrIntVectorTy(64) && !isa<Constant>(division.getOperand(1));
}

} // namespace

void lowerVectorDivision(KernelState& state) {
  // Those divisions become branches, across which a remainder couldn't find its quotient.
  if (state.optimize && any_of(instructions(*state.function), dividesLongsAtRunTime))
    state.optimizer.run(*state.function, "div-rem-pairs");
  for (BinaryOperator* division : instructionsOf<BinaryOperator>(*state.function)) {
    if (!division->isIntDivRem() || !division->getType()->isVectorTy())
      continue;
    const bool isConstant = hasHarmlessConstantDivisor(*division);
    if (division->getType()->getScalarSizeInBits() > 32) {
      isConstant ? divideLongsByConstant(*division) : divideLongVectors(*division);
    } else if (!isConstant) {
      IRBuilder<> builder(division);
      replaceAndErase(*division, divideInFloatingPoint(builder, *division, isSigned(*division),
                                                       division->getOperand(0),
                                                       sharedOrVector(division->getOperand(1))));
    }
  }
}

} // namespace lanewise::compiler
