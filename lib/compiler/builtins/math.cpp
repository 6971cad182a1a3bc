// Math, common and geometric functions. Those of an instruction or two are emitted here. The rest
// are in the library, for float and double only: half is computed in float.
#include "compiler/builtins/emit.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

/// Calls `emit` with half arguments extended, and rounds a float result back.
Value* inFloat(Builder& builder, Values arguments, function_ref<Value*(Values)> emit) {
  SmallVector<Value*, 4> wide;
  for (Value* argument : arguments)
    wide.push_back(builder.widen(argument));
  Value* result = emit(wide);
  if (!result || !result->getType()->isFPOrFPVectorTy())
    return result;
  Type* scalar = arguments[0]->getType()->getScalarType();
  return convertFloat(builder, result, result->getType()->getWithNewType(scalar));
}

Value* multiplyAdd(Builder& builder, Value* x, Value* y, Value* z) {
  return builder.CreateIntrinsic(Intrinsic::fmuladd, {x->getType()}, {x, y, z});
}

Value* dot(Builder& builder, Value* x, Value* y) {
  Value* sum = nullptr;
  for (unsigned index = 0; index < elementCount(x->getType()); ++index) {
    Value* left = builder.element(x, index);
    Value* right = builder.element(y, index);
    sum = sum ? multiplyAdd(builder, left, right, sum) : builder.CreateFMul(left, right);
  }
  return sum;
}

Intrinsic::ID intrinsicFor(StringRef name, size_t argumentCount) {
  const auto [id, count] = StringSwitch<std::pair<Intrinsic::ID, size_t>>(name)
                               .Case("fabs", {Intrinsic::fabs, 1})
                               .Case("floor", {Intrinsic::floor, 1})
                               .Case("ceil", {Intrinsic::ceil, 1})
                               .Case("trunc", {Intrinsic::trunc, 1})
                               .Case("rint", {Intrinsic::roundeven, 1})
                               .Case("sqrt", {Intrinsic::sqrt, 1})
                               .Case("copysign", {Intrinsic::copysign, 2})
                               .Case("fmin", {Intrinsic::minnum, 2})
                               .Case("fmax", {Intrinsic::maxnum, 2})
                               .Case("fma", {Intrinsic::fma, 3})
                               .Case("mad", {Intrinsic::fmuladd, 3})
                               .Default({Intrinsic::not_intrinsic, 0});
  return count == argumentCount ? id : Intrinsic::not_intrinsic;
}

/// Null unless the exponent is a literal 2, 3 or 4.
Value* smallPower(Builder& builder, Value* x, Value* exponent) {
  using namespace PatternMatch;
  for (const unsigned n : {2U, 3U, 4U}) {
    if (!match(exponent, m_CombineOr(m_SpecificFP(n), m_SpecificInt(n))))
      continue;
    Value* square = builder.CreateFMul(x, x);
    return n == 2 ? square : builder.CreateFMul(square, n == 3 ? x : square);
  }
  return nullptr;
}

/// The functions that need no library. The first argument has the shape of the result.
Value* emitSimple(Builder& builder, StringRef name, Values arguments) {
  Value* x = arguments[0];
  Type* type = x->getType();
  const size_t count = arguments.size();
  const auto operand = [&](size_t index) { return builder.broadcast(arguments[index], type); };
  if (const Intrinsic::ID id = intrinsicFor(name, count))
    return builder.CreateIntrinsic(id, {type}, to_vector(map_range(seq(count), operand)));

  Constant* one = ConstantFP::get(type, 1.0);
  if (count == 1 && name == "recip")
    return builder.CreateFDiv(one, x);
  if (count == 1 && name == "rsqrt")
    return builder.target().abilities().estimatesInverseRoot
               ? callMath(builder, "refinedInverseRoot", x)
               : builder.CreateFDiv(one, builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x));
  if (count == 3 && name == "clamp") {
    Value* raised = builder.CreateMaxNum(x, operand(1));
    return builder.CreateMinNum(raised, operand(2));
  }
  if (count != 2)
    return nullptr;
  if (name == "min" || name == "max") {
    Value* y = operand(1);
    return builder.CreateSelect(
        builder.CreateFCmp(name == "min" ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, y, x), y, x);
  }
  if (name == "divide")
    return builder.CreateFDiv(x, arguments[1]);
  if (name == "dot" || name == "__spirv_Dot")
    return dot(builder, x, arguments[1]);
  return name == "pow" || name == "pown" ? smallPower(builder, x, arguments[1]) : nullptr;
}

Value* emitFunction(Builder& builder, StringRef name, Values arguments) {
  // Half has an exact fma and sign operations of its own.
  if (arguments[0]->getType()->getScalarType()->isHalfTy() &&
      is_contained({"fma", "fabs", "copysign"}, name))
    return emitSimple(builder, name, arguments);
  return inFloat(builder, arguments, [&](Values wide) {
    Value* result = emitSimple(builder, name, wide);
    return result ? result : callMath(builder, name, wide);
  });
}

Value* nextAfter(Builder& builder, Value* x, Value* y) {
  Type* type = x->getType();
  Value* bits = builder.bitsOf(x);
  Type* integer = bits->getType();
  Value* isRising = builder.CreateFCmpOLT(x, y);
  Value* shrinks = builder.CreateICmpEQ(isRising, builder.CreateIsNeg(bits));
  Value* next = builder.CreateAdd(bits, builder.CreateOr(builder.CreateSExt(shrinks, integer), 1));
  Value* sign =
      builder.CreateAnd(builder.bitsOf(y), APInt::getSignMask(type->getScalarSizeInBits()));
  Value* smallest = builder.CreateOr(sign, 1);
  next = builder.CreateSelect(builder.CreateFCmpOEQ(x, ConstantFP::getZero(type)), smallest, next);
  next = builder.CreateBitCast(next, type);
  next = builder.CreateSelect(builder.CreateFCmpOEQ(x, y), y, next);
  return builder.CreateSelect(builder.CreateFCmpUNO(x, y), ConstantFP::getQNaN(type), next);
}

/// The functions that store a second result are pairs of functions of values.
Value* emitWithSecondResult(Builder& builder, const Call& call) {
  const auto [first, second] = StringSwitch<std::pair<StringRef, StringRef>>(call.name)
                                   .Case("sincos", {"sin", "cos"})
                                   .Case("fract", {"fractBelow", "floor"})
                                   .Case("modf", {"modfFraction", "trunc"})
                                   .Case("frexp", {"frexpFraction", "frexpExponent"})
                                   .Case("lgamma_r", {"lgamma", "gammaSign"})
                                   .Case("remquo", {"remainder", "remquoQuotient"})
                                   .Default({});
  if (first.empty())
    return nullptr;
  SmallVector<Value*, 4> arguments(drop_end(call.arguments));
  Value* stored = emitFunction(builder, second, arguments);
  if (!stored)
    return nullptr;
  builder.CreateAlignedStore(stored, call.arguments.back(),
                             Align(stored->getType()->getScalarSizeInBits() / 8));
  if (call.name == "fract") {
    APFloat belowOne = APFloat::getOne(call.type->getScalarType()->getFltSemantics());
    belowOne.next(/*nextDown=*/true);
    arguments.push_back(ConstantFP::get(call.type, belowOne));
  }
  return emitFunction(builder, first, arguments);
}

/// Null unless the program allows an approximation, and there is a faster one.
Value* approximate(Builder& builder, const Call& call) {
  if (!call.type->getScalarType()->isFloatTy())
    return nullptr;
  if (call.is("native_sqrt", 1) || (call.is("sqrt", 1) && call.mayApproximate))
    return builder.target().abilities().estimatesInverseRoot
               ? callMath(builder, "refinedRoot", call.arguments)
               : nullptr;
  if (!call.is("pow", 2) || !call.mayApproximate)
    return nullptr;
  Value* product = smallPower(builder, call[0], call[1]);
  return product ? product : callMath(builder, "roughPow", call.arguments);
}

} // namespace

Value* callMath(Builder& builder, StringRef name, Values arguments) {
  return inFloat(builder, arguments, [&](Values wide) {
    // Only the geometric functions have overloads for vectors.
    Value* result = builder.callLibrary(name, wide);
    return result ? result : builder.perElement(wide, [&](Values scalars) {
      return builder.callLibrary(name, scalars);
    });
  });
}

Value* emitMathFunction(Builder& builder, const Call& call) {
  if (call.is("nan", 1) && call.type->isFPOrFPVectorTy())
    return ConstantFP::getQNaN(call.type);
  if (call.arguments.empty() || !call[0]->getType()->isFPOrFPVectorTy())
    return nullptr;
  if (call.arguments.back()->getType()->isPointerTy())
    return emitWithSecondResult(builder, call);
  if (call.is("nextafter", 2))
    return nextAfter(builder, call[0], call[1]);

  if (Value* result = approximate(builder, call))
    return result;

  // A function that may be less accurate is the ordinary one, unless the library has a faster one.
  StringRef name = call.name;
  if (name.consume_front("native_") || name.consume_front("fast_"))
    if (Value* result = callMath(builder, call.name, call.arguments))
      return result;
  name.consume_front("half_");
  // SPIR-V's fmin_common and fmax_common are min and max.
  if (name.consume_back("_common"))
    name = name.drop_front();
  return emitFunction(builder, name, call.arguments);
}

} // namespace lanewise::compiler::builtins
