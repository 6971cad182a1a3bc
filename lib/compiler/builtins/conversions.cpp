// The convert_ functions, with every rounding mode and with saturation.
//
// The CPU always rounds to nearest. Another mode converts the result back, sees on which side of
// the exact value it fell, and moves it by one unit if that is the wrong side.
#include "compiler/builtins/emit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <cmath>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

/// `nearest` is the result of rounding to nearest, and lies `above` or `below` the exact value.
Value* redirect(Builder& builder, Value* nearest, Value* above, Value* below, Rounding rounding) {
  Value* bits = builder.bitsOf(nearest);
  Type* type = bits->getType();
  Value* isNegative = builder.CreateIsNeg(bits);
  if (rounding == Rounding::Up || rounding == Rounding::Down) {
    const int step = rounding == Rounding::Up ? 1 : -1;
    Value* moved = builder.CreateAdd(
        bits, builder.CreateSelect(isNegative, ConstantInt::getSigned(type, -step),
                                   ConstantInt::getSigned(type, step)));
    bits = builder.CreateSelect(rounding == Rounding::Up ? below : above, moved, bits);
  } else {
    Value* isTooLarge = builder.CreateSelect(isNegative, below, above);
    bits = builder.CreateAdd(bits, builder.CreateSExt(isTooLarge, type));
    if (rounding == Rounding::Odd)
      bits = builder.CreateOr(bits, builder.CreateZExt(builder.CreateOr(above, below), type));
  }
  return builder.CreateBitCast(bits, nearest->getType());
}

/// One more than the largest value of an integer type.
Constant* upperBound(Type* floatType, unsigned bits, bool isSigned) {
  return ConstantFP::get(floatType, std::ldexp(1.0, int(bits - isSigned)));
}

APInt lowest(unsigned bits, bool isSigned) {
  return isSigned ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
}

APInt highest(unsigned bits, bool isSigned) {
  return isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
}

/// A value out of range gives some integer, not poison.
Value* truncateToInteger(Builder& builder, Value* value, Type* type, bool isSigned) {
  return builder.CreateFreeze(isSigned ? builder.CreateFPToSI(value, type)
                                       : builder.CreateFPToUI(value, type));
}

Value* integerToFloat(Builder& builder, Value* value, bool isSigned, Type* type,
                      Rounding rounding) {
  if (type->getScalarType()->isHalfTy()) {
    Type* wide = type->getWithNewType(builder.getFloatTy());
    return convertFloat(builder, integerToFloat(builder, value, isSigned, wide, Rounding::Odd),
                        type, rounding);
  }
  Value* nearest = isSigned ? builder.CreateSIToFP(value, type) : builder.CreateUIToFP(value, type);
  const unsigned bits = value->getType()->getScalarSizeInBits();
  if (rounding == Rounding::NearestEven || int(bits) <= type->getFPMantissaWidth())
    return nearest;
  Value* overflows = builder.CreateFCmpOGE(nearest, upperBound(type, bits, isSigned));
  Value* back =
      builder.CreateSelect(overflows, ConstantInt::get(value->getType(), highest(bits, isSigned)),
                           truncateToInteger(builder, nearest, value->getType(), isSigned));
  const auto less = isSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
  Value* above = builder.CreateOr(overflows, builder.CreateICmp(less, value, back));
  return redirect(builder, nearest, above, builder.CreateICmp(less, back, value), rounding);
}

Value* floatToInteger(Builder& builder, Value* value, Type* type, bool isSigned, bool saturate,
                      Rounding rounding) {
  value = builder.widen(value);
  if (rounding != Rounding::TowardZero)
    value = builder.CreateUnaryIntrinsic(rounding == Rounding::Up     ? Intrinsic::ceil
                                         : rounding == Rounding::Down ? Intrinsic::floor
                                                                      : Intrinsic::roundeven,
                                         value);
  const unsigned bits = type->getScalarSizeInBits();
  Type* floatType = value->getType();
  if (saturate) {
    Constant* zero = ConstantFP::getZero(floatType);
    if (isSigned)
      value = builder.CreateSelect(builder.CreateFCmpORD(value, value), value, zero);
    Constant* low = isSigned ? ConstantFP::get(floatType, -std::ldexp(1.0, int(bits - 1))) : zero;
    value = builder.CreateSelect(builder.CreateFCmpOGT(value, low), value, low);
  }
  if (bits < 32) {
    if (saturate) {
      Constant* high = ConstantFP::get(floatType, highest(bits, isSigned).roundToDouble());
      value = builder.CreateSelect(builder.CreateFCmpOLT(value, high), value, high);
    }
    return builder.CreateTrunc(
        truncateToInteger(builder, value, type->getWithNewBitWidth(32), true), type);
  }
  Value* result = truncateToInteger(builder, value, type, isSigned);
  if (!saturate)
    return result;
  return builder.CreateSelect(builder.CreateFCmpOGE(value, upperBound(floatType, bits, isSigned)),
                              ConstantInt::get(type, highest(bits, isSigned)), result);
}

/// Clamps an integer to the range of another integer type.
Value* clampToRange(Builder& builder, Value* value, bool fromSigned, unsigned toBits,
                    bool toSigned) {
  Type* type = value->getType();
  const unsigned bits = type->getScalarSizeInBits();
  if (fromSigned && (!toSigned || toBits < bits))
    value = builder.CreateBinaryIntrinsic(
        Intrinsic::smax, value, ConstantInt::get(type, lowest(toBits, toSigned).sextOrTrunc(bits)));
  if (toBits - toSigned < bits - fromSigned)
    value = builder.CreateBinaryIntrinsic(
        fromSigned ? Intrinsic::smin : Intrinsic::umin, value,
        ConstantInt::get(type, highest(toBits, toSigned).zextOrTrunc(bits)));
  return value;
}

/// cl_intel_bfloat16_conversions, where a bfloat16 value is held in a ushort.
Value* emitBfloatConversion(Builder& builder, const Call& call) {
  Type* from = call[0]->getType();
  Type* bfloat = from->getWithNewType(builder.getBFloatTy());
  if (from->isIntOrIntVectorTy(16))
    return builder.CreateFPExt(builder.CreateBitCast(call[0], bfloat), call.type);
  if (from->getScalarType()->isFloatTy())
    return builder.bitsOf(builder.CreateFPTrunc(call[0], bfloat));
  return nullptr;
}

} // namespace

std::optional<Rounding> consumeRounding(StringRef& text) {
  const auto rounding = StringSwitch<std::optional<Rounding>>(text.take_front(4))
                            .Case("_rte", Rounding::NearestEven)
                            .Case("_rtz", Rounding::TowardZero)
                            .Case("_rtp", Rounding::Up)
                            .Case("_rtn", Rounding::Down)
                            .Default(std::nullopt);
  if (rounding)
    text = text.drop_front(4);
  return rounding;
}

Value* convertFloat(Builder& builder, Value* value, Type* type, Rounding rounding) {
  if (value->getType() == type)
    return value;
  value = builder.widen(value);
  if (value->getType()->getScalarSizeInBits() <= type->getScalarSizeInBits())
    return builder.CreateFPExt(value, type);
  // No CPU narrows double to half. Rounding to odd on the way keeps the last rounding right.
  if (value->getType()->getScalarType()->isDoubleTy() && type->getScalarType()->isHalfTy())
    value = convertFloat(builder, value, type->getWithNewType(builder.getFloatTy()), Rounding::Odd);
  Value* nearest = builder.CreateFPTrunc(value, type);
  if (rounding == Rounding::NearestEven)
    return nearest;
  Value* back = builder.CreateFPExt(nearest, value->getType());
  Value* above = builder.CreateFCmpOGT(back, value);
  return redirect(builder, nearest, above, builder.CreateFCmpOLT(back, value), rounding);
}

Value* emitConversion(Builder& builder, const Call& call) {
  if (call.arguments.size() != 1 || elementCount(call[0]->getType()) != elementCount(call.type))
    return nullptr;
  StringRef name = call.name;
  if (name.starts_with("intel_convert_") && name.contains("bfloat16"))
    return emitBfloatConversion(builder, call);
  if (!name.consume_front("convert_"))
    return nullptr;
  const bool toSigned = !name.starts_with("u");
  name = name.drop_while(isAlnum);
  const bool saturate = name.consume_front("_sat");
  const std::optional<Rounding> rounding = consumeRounding(name);
  if (!name.empty())
    return nullptr;

  Value* value = call[0];
  const bool fromSigned = call.parameter(0).isSigned;
  const bool fromFloat = value->getType()->isFPOrFPVectorTy();
  if (!fromFloat && !value->getType()->isIntOrIntVectorTy())
    return nullptr;
  if (call.type->isFPOrFPVectorTy()) {
    const Rounding mode = rounding.value_or(Rounding::NearestEven);
    return fromFloat ? convertFloat(builder, value, call.type, mode)
                     : integerToFloat(builder, value, fromSigned, call.type, mode);
  }
  if (!call.type->isIntOrIntVectorTy())
    return nullptr;
  if (fromFloat)
    return floatToInteger(builder, value, call.type, toSigned, saturate,
                          rounding.value_or(Rounding::TowardZero));
  if (saturate)
    value = clampToRange(builder, value, fromSigned, call.type->getScalarSizeInBits(), toSigned);
  return builder.CreateIntCast(value, call.type, fromSigned);
}

} // namespace lanewise::compiler::builtins
