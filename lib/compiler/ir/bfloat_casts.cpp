#include "compiler/ir/bfloat_casts.h"

#include "abi/narrow_float.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

static_assert(abi::bfloat16.isTopOfFloat());
/// The low bits of a float, which a bfloat lacks.
constexpr unsigned dropped = abi::bfloat16.droppedBits();
constexpr uint32_t droppedMask = (1U << dropped) - 1;
constexpr uint32_t quietBit = (abi::bfloat16.quietNan() & abi::bfloat16.mantissaMask()) << dropped;

/// `scalar`, or as many of them as `value` has elements.
Type* shapedLike(const Value* value, Type* scalar) {
  return value->getType()->getWithNewType(scalar);
}

Constant* number(const Value* like, uint64_t value) {
  return ConstantInt::get(like->getType(), value);
}

/// Gives a float or a double that rounds to bfloat as `value` would, in any mode.
Value* integerToReal(IRBuilder<>& builder, Value* value, bool isSigned) {
  const unsigned bits = value->getType()->getScalarSizeInBits();
  value = fitInDouble(builder, value, isSigned);
  Type* real = shapedLike(value, bits <= 24 ? builder.getFloatTy() : builder.getDoubleTy());
  return isSigned ? builder.CreateSIToFP(value, real) : builder.CreateUIToFP(value, real);
}

/// Truncates doubles to floats, and sets the last bit of those that lost anything.
Value* roundToOdd(IRBuilder<>& builder, Value* value) {
  Value* nearest = builder.CreateFPTrunc(value, shapedLike(value, builder.getFloatTy()));
  Value* back = builder.CreateFPExt(nearest, value->getType());
  Value* grew = builder.CreateFCmpOGT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, back),
                                      builder.CreateUnaryIntrinsic(Intrinsic::fabs, value));
  Type* word = shapedLike(value, builder.getInt32Ty());
  Value* truncated =
      builder.CreateSub(builder.CreateBitCast(nearest, word), builder.CreateZExt(grew, word));
  Value* inexact = builder.CreateZExt(builder.CreateFCmpONE(back, value), word);
  return builder.CreateBitCast(builder.CreateOr(truncated, inexact), nearest->getType());
}

/// What to add to a float's bits so that dropping the low half rounds it.
Value* roundingBias(IRBuilder<>& builder, Value* bits, RoundingMode mode) {
  if (mode == RoundingMode::TowardZero)
    return number(bits, 0);
  if (mode == RoundingMode::NearestTiesToEven)
    return builder.CreateAdd(builder.CreateAnd(builder.CreateLShr(bits, dropped), 1),
                             number(bits, droppedMask / 2));
  Value* outward = mode == RoundingMode::TowardNegative ? builder.CreateIsNeg(bits)
                                                        : builder.CreateIsNotNeg(bits);
  return builder.CreateSelect(outward, number(bits, droppedMask), number(bits, 0));
}

/// The operands of an operation whose NaNs are quiet, with an operand's payload or with none.
ArrayRef<Use> arithmeticOperands(const Value* value) {
  using namespace PatternMatch;
  const auto* operation = dyn_cast<Instruction>(value);
  if (isa<BinaryOperator>(value))
    return {operation->op_begin(), 2};
  if (match(value, m_Intrinsic<Intrinsic::fmuladd>()) ||
      match(value, m_Intrinsic<Intrinsic::fma>()))
    return {operation->op_begin(), 3};
  return {};
}

/// Whether the low half of a float is zero whenever it is a NaN. Rounding leaves such a NaN alone.
bool hasShortNans(const Value* value, unsigned depth = 4) {
  using namespace PatternMatch;
  if (match(value, m_ElementWiseBitCast(m_Shl(m_Value(), m_SpecificInt(dropped)))) ||
      match(value, m_NonNaN()) || isa<SIToFPInst, UIToFPInst>(value))
    return true;
  const ArrayRef<Use> operands = arithmeticOperands(value);
  return depth != 0 && !operands.empty() &&
         all_of(operands, [&](const Value* operand) { return hasShortNans(operand, depth - 1); });
}

Value* fromLowHalf(IRBuilder<>& builder, Value* words) {
  return builder.CreateBitCast(builder.CreateTrunc(words, shapedLike(words, builder.getInt16Ty())),
                               shapedLike(words, builder.getBFloatTy()));
}

Value* toFloatOrDouble(IRBuilder<>& builder, Value* value, bool isSigned) {
  if (value->getType()->isIntOrIntVectorTy())
    return integerToReal(builder, value, isSigned);
  if (value->getType()->getScalarType()->isHalfTy())
    return builder.CreateFPExt(value, shapedLike(value, builder.getFloatTy()));
  return value;
}

/// A plain fptrunc would become vcvtneps2bf16 where the CPU has it, and that flushes subnormals.
Value* callHelper(IRBuilder<>& builder, Value* value) {
  if (auto* vector = dyn_cast<FixedVectorType>(value->getType())) {
    Value* result = PoisonValue::get(shapedLike(value, builder.getBFloatTy()));
    for (unsigned index = 0; index < vector->getNumElements(); ++index)
      result = builder.CreateInsertElement(
          result, callHelper(builder, builder.CreateExtractElement(value, index)), index);
    return result;
  }
  FunctionCallee helper = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      value->getType()->isFloatTy() ? "__truncsfbf2" : "__truncdfbf2", builder.getFloatTy(),
      value->getType());
  CallInst* call = builder.CreateCall(helper, value);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  return fromLowHalf(builder, builder.CreateBitCast(call, builder.getInt32Ty()));
}

Value* extendToFloat(IRBuilder<>& builder, Value* value) {
  Value* bits = builder.CreateBitCast(value, shapedLike(value, builder.getInt16Ty()));
  Value* word = builder.CreateZExt(bits, shapedLike(value, builder.getInt32Ty()));
  return builder.CreateBitCast(builder.CreateShl(word, dropped),
                               shapedLike(value, builder.getFloatTy()));
}

} // namespace

Value* fitInDouble(IRBuilderBase& builder, Value* value, bool isSigned) {
  const unsigned bits = value->getType()->getScalarSizeInBits();
  if (bits <= 53)
    return value;
  Value* mask = ConstantInt::get(value->getType(), APInt::getLowBitsSet(bits, bits - 53));
  Value* sticky = builder.CreateAdd(builder.CreateAnd(value, mask), mask);
  Value* odd = builder.CreateAnd(builder.CreateOr(value, sticky), builder.CreateNot(mask));
  Value* magnitude =
      isSigned ? builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse()) : value;
  return builder.CreateSelect(builder.CreateIsNull(builder.CreateLShr(magnitude, 53)), value, odd);
}

Value* roundToBfloat(IRBuilder<>& builder, Value* value, bool isSigned, RoundingMode mode) {
  value = toFloatOrDouble(builder, value, isSigned);
  if (value->getType()->getScalarType()->isDoubleTy())
    value = roundToOdd(builder, value);
  Value* bits = builder.CreateBitCast(value, shapedLike(value, builder.getInt32Ty()));
  Value* result = builder.CreateAdd(bits, roundingBias(builder, bits, mode));
  const bool isQuiet = !arithmeticOperands(value).empty();
  if (!isQuiet || !hasShortNans(value))
    result = builder.CreateSelect(builder.CreateFCmpUNO(value, value),
                                  isQuiet ? bits : builder.CreateOr(bits, quietBit), result);
  return fromLowHalf(builder, builder.CreateLShr(result, dropped));
}

Value* lowerBfloatCast(CastInst& cast, bool optimize) {
  IRBuilder<> builder(&cast);
  Value* source = cast.getOperand(0);
  if (isBfloat(source->getType()))
    return builder.CreateCast(cast.getOpcode(), extendToFloat(builder, source), cast.getType());
  const bool isSigned = isa<SIToFPInst>(cast);
  return optimize ? roundToBfloat(builder, source, isSigned, RoundingMode::NearestTiesToEven)
                  : callHelper(builder, toFloatOrDouble(builder, source, isSigned));
}

} // namespace lanewise::compiler
