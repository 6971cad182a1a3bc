// Integer functions, with the extended bit operations and integer dot products.
#include "compiler/builtins/emit.h"

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

/// Operations on integers of one type, or on vectors of them.
class Integers {
public:
  Integers(Builder& builder, Type* type, bool isSigned)
      : b_(builder), type_(type), bits_(type->getScalarSizeInBits()), isSigned_(isSigned) {}

  Value* unary(StringRef name, Value* x) {
    if (name == "abs")
      return isSigned_ ? b_.CreateBinaryIntrinsic(Intrinsic::abs, x, b_.getFalse()) : x;
    if (name == "clz" || name == "ctz")
      return b_.CreateBinaryIntrinsic(name == "clz" ? Intrinsic::ctlz : Intrinsic::cttz, x,
                                      b_.getFalse());
    if (name == "popcount")
      return b_.CreateUnaryIntrinsic(Intrinsic::ctpop, x);
    if (name == "bit_reverse")
      return b_.CreateUnaryIntrinsic(Intrinsic::bitreverse, x);
    return nullptr;
  }

  Value* binary(StringRef name, Value* x, Value* y) {
    if (name == "min")
      return min(x, y);
    if (name == "max")
      return max(x, y);
    if (name == "mul24")
      return b_.CreateMul(x, y);
    if (name == "mul_hi")
      return multiplyHigh(x, y);
    if (name == "add_sat")
      return addSaturated(x, y);
    if (name == "sub_sat")
      return b_.CreateBinaryIntrinsic(isSigned_ ? Intrinsic::ssub_sat : Intrinsic::usub_sat, x, y);
    if (name == "rotate")
      return b_.CreateIntrinsic(Intrinsic::fshl, {type_}, {x, x, y});
    if (name == "abs_diff") {
      Value* larger = max(x, y);
      return b_.CreateSub(larger, min(x, y));
    }
    if (name == "hadd" || name == "rhadd") {
      Value* half = shiftRight(b_.CreateXor(x, y), constant(1));
      return name == "hadd" ? b_.CreateAdd(b_.CreateAnd(x, y), half)
                            : b_.CreateSub(b_.CreateOr(x, y), half);
    }
    if (name == "upsample") {
      Value* high = b_.CreateShl(b_.CreateZExt(x, wideType()), bits_);
      return b_.CreateOr(high, b_.CreateZExt(y, wideType()));
    }
    return nullptr;
  }

  Value* ternary(StringRef name, Value* x, Value* y, Value* z) {
    if (name == "clamp")
      return min(max(x, y), z);
    if (name == "mad24")
      return b_.CreateAdd(b_.CreateMul(x, y), z);
    if (name == "mad_hi")
      return b_.CreateAdd(multiplyHigh(x, y), z);
    if (name == "mad_sat")
      return multiplyAddSaturated(x, y, z);
    return nullptr;
  }

  Value* addSaturated(Value* x, Value* y) {
    return b_.CreateBinaryIntrinsic(isSigned_ ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, x, y);
  }

  Value* multiplyHigh(Value* x, Value* y) {
    if (bits_ < 64) {
      Value* wide = b_.CreateIntCast(x, wideType(), isSigned_);
      Value* product = b_.CreateMul(wide, b_.CreateIntCast(y, wideType(), isSigned_));
      return b_.CreateTrunc(b_.CreateLShr(product, bits_), type_);
    }
    // SIMD units multiply only 32 by 32 bits.
    const auto low = [&](Value* value) { return b_.CreateAnd(value, 0xffffffff); };
    const auto high = [&](Value* value) { return shiftRight(value, constant(32)); };
    Value* xLow = low(x);
    Value* xHigh = high(x);
    Value* yLow = low(y);
    Value* yHigh = high(y);
    Value* carry = b_.CreateLShr(b_.CreateMul(xLow, yLow), 32);
    Value* first = b_.CreateAdd(b_.CreateMul(xHigh, yLow), carry);
    Value* second = b_.CreateMul(xLow, yHigh);
    second = b_.CreateAdd(second, low(first));
    Value* top = b_.CreateMul(xHigh, yHigh);
    top = b_.CreateAdd(top, high(first));
    return b_.CreateAdd(top, high(second));
  }

  Value* extractField(Value* base, Value* offset, Value* count) {
    count = amount(count);
    Value* spare = b_.CreateSub(constant(bits_), count);
    Value* atTop = b_.CreateShl(base, wrap(b_.CreateSub(spare, amount(offset))));
    Value* field = shiftRight(atTop, wrap(spare));
    return b_.CreateSelect(b_.CreateIsNull(count), constant(0), field);
  }

  Value* insertField(Value* base, Value* field, Value* offset, Value* count) {
    offset = wrap(amount(offset));
    count = amount(count);
    Value* ones = b_.CreateLShr(Constant::getAllOnesValue(type_), wrap(b_.CreateNeg(count)));
    Value* mask = b_.CreateShl(b_.CreateSelect(b_.CreateIsNull(count), constant(0), ones), offset);
    return b_.CreateXor(base, b_.CreateAnd(b_.CreateXor(base, b_.CreateShl(field, offset)), mask));
  }

private:
  Constant* constant(uint64_t value) const { return ConstantInt::get(type_, value); }
  Type* wideType() const { return type_->getWithNewBitWidth(2 * bits_); }
  Value* amount(Value* count) { return b_.CreateZExtOrTrunc(count, type_); }
  Value* wrap(Value* shift) { return b_.CreateAnd(shift, bits_ - 1); }

  Value* shiftRight(Value* x, Value* shift) {
    return isSigned_ ? b_.CreateAShr(x, shift) : b_.CreateLShr(x, shift);
  }
  Value* min(Value* x, Value* y) {
    return b_.CreateBinaryIntrinsic(isSigned_ ? Intrinsic::smin : Intrinsic::umin, x, y);
  }
  Value* max(Value* x, Value* y) {
    return b_.CreateBinaryIntrinsic(isSigned_ ? Intrinsic::smax : Intrinsic::umax, x, y);
  }

  /// Works on a high and a low word. The sum fits if the high one only extends the low one.
  Value* multiplyAddSaturated(Value* x, Value* y, Value* z) {
    const auto extension = [&](Value* word) -> Value* {
      return isSigned_ ? b_.CreateAShr(word, bits_ - 1) : constant(0);
    };
    Value* low = b_.CreateAdd(b_.CreateMul(x, y), z);
    Value* carry = b_.CreateZExt(b_.CreateICmpULT(low, z), type_);
    Value* high = b_.CreateAdd(multiplyHigh(x, y), carry);
    high = b_.CreateAdd(high, extension(z));
    const APInt highest = isSigned_ ? APInt::getSignedMaxValue(bits_) : APInt::getMaxValue(bits_);
    Value* limit = b_.CreateXor(extension(high), highest);
    return b_.CreateSelect(b_.CreateICmpEQ(high, extension(low)), low, limit);
  }

  Builder& b_;
  Type* type_;
  unsigned bits_;
  bool isSigned_;
};

/// dot and dot_acc_sat, on vectors or on four bytes packed into a uint.
Value* emitDot(Builder& builder, const Call& call) {
  StringRef name = call.name;
  if (!name.consume_front("dot"))
    return nullptr;
  const bool accumulates = name.consume_front("_acc_sat");
  bool isSigned[] = {call.parameter(0).isSigned, call.parameter(1).isSigned};
  if (name.consume_front("_4x8packed_") && name.size() > 2) {
    isSigned[0] = name[0] == 's';
    isSigned[1] = name[1] == 's';
  } else if (!name.empty()) {
    return nullptr;
  }
  if (call.arguments.size() != 2u + accumulates)
    return nullptr;

  Value* factors[2];
  for (const unsigned side : {0, 1}) {
    Value* vector = call[side];
    if (!vector->getType()->isVectorTy())
      vector = builder.CreateBitCast(vector, FixedVectorType::get(builder.getInt8Ty(), 4));
    factors[side] =
        builder.CreateIntCast(vector, vector->getType()->getWithNewType(call.type), isSigned[side]);
  }
  Value* products = builder.CreateMul(factors[0], factors[1]);
  Value* sum = builder.element(products, 0);
  for (unsigned index = 1; index < elementCount(products->getType()); ++index)
    sum = builder.CreateAdd(sum, builder.element(products, index));
  if (!accumulates)
    return sum;
  return Integers(builder, call.type, isSigned[0] || isSigned[1]).addSaturated(sum, call[2]);
}

/// The SPIR-V instructions with two results, which the translator returns through a pointer.
Value* emitExtendedArithmetic(Builder& builder, const Call& call) {
  StringRef name = call.name;
  if (!name.consume_front("__spirv_") || call.arguments.size() != 3 ||
      !call[0]->getType()->isPointerTy())
    return nullptr;
  Value* x = call[1];
  Value* y = call[2];
  Type* type = x->getType();
  Value* low = nullptr;
  Value* high = nullptr;
  if (name == "IAddCarry") {
    low = builder.CreateAdd(x, y);
    high = builder.CreateZExt(builder.CreateICmpULT(low, x), type);
  } else if (name == "ISubBorrow") {
    low = builder.CreateSub(x, y);
    high = builder.CreateZExt(builder.CreateICmpULT(x, y), type);
  } else if (name == "UMulExtended" || name == "SMulExtended") {
    low = builder.CreateMul(x, y);
    high = Integers(builder, type, name[0] == 'S').multiplyHigh(x, y);
  } else {
    return nullptr;
  }
  builder.CreateStore(low, call[0]);
  return builder.CreateStore(high, builder.CreateConstGEP1_32(type, call[0], 1));
}

} // namespace

Value* emitIntegerFunction(Builder& builder, const Call& call) {
  if (Value* result = emitExtendedArithmetic(builder, call))
    return result;
  const auto isInteger = [](Value* value) { return value->getType()->isIntOrIntVectorTy(); };
  if (call.arguments.empty() || !call.type->isIntOrIntVectorTy() ||
      !all_of(call.arguments, isInteger))
    return nullptr;
  if (Value* result = emitDot(builder, call))
    return result;

  Type* type = call[0]->getType();
  const auto operand = [&](size_t index) { return builder.broadcast(call[index], type); };
  if (call.is("bitfield_extract_signed", 3) || call.is("bitfield_extract_unsigned", 3))
    return Integers(builder, type, call.name.ends_with("_signed"))
        .extractField(call[0], operand(1), operand(2));
  Integers integers(builder, type, call.parameter(0).isSigned);
  if (call.is("bitfield_insert", 4))
    return integers.insertField(call[0], call[1], operand(2), operand(3));
  switch (call.arguments.size()) {
  case 1:
    return integers.unary(call.name, call[0]);
  case 2:
    return integers.binary(call.name, call[0], operand(1));
  case 3:
    return integers.ternary(call.name, call[0], operand(1), operand(2));
  default:
    return nullptr;
  }
}

} // namespace lanewise::compiler::builtins
