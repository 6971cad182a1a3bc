#include "compiler/builtins/instructions.h"

#include "compiler/ir/primitives.h"
#include "compiler/target/target.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

/// The library's function for an intrinsic that the CPU lacks, or an empty name.
StringRef functionFor(Intrinsic::ID id, const Target& target) {
  const auto unlessItRounds = [&](StringRef name) {
    return target.abilities().rounds ? StringRef() : name;
  };
  switch (id) {
  case Intrinsic::acos:
  case Intrinsic::asin:
  case Intrinsic::atan:
  case Intrinsic::atan2:
  case Intrinsic::cos:
  case Intrinsic::cosh:
  case Intrinsic::exp:
  case Intrinsic::exp10:
  case Intrinsic::exp2:
  case Intrinsic::ldexp:
  case Intrinsic::log:
  case Intrinsic::log10:
  case Intrinsic::log2:
  case Intrinsic::pow:
  case Intrinsic::round:
  case Intrinsic::sin:
  case Intrinsic::sinh:
  case Intrinsic::tan:
  case Intrinsic::tanh:
    return Intrinsic::getBaseName(id).split('.').second;
  case Intrinsic::powi:
    return "pown";
  case Intrinsic::floor:
    return unlessItRounds("emulateFloor");
  case Intrinsic::ceil:
    return unlessItRounds("emulateCeil");
  case Intrinsic::trunc:
    return unlessItRounds("emulateTrunc");
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    return unlessItRounds("emulateRint");
  default:
    return {};
  }
}

/// `emulation` names the library's function for a CPU without the instruction.
Value* emitFma(Builder& builder, Values arguments, StringRef emulation) {
  Type* type = arguments[0]->getType();
  if (type->getScalarType()->isHalfTy()) {
    // The product is exact, and the sum is inexact only far from a tie of half.
    const auto wide = [&](unsigned index) {
      return builder.CreateFPExt(arguments[index], type->getWithNewType(builder.getDoubleTy()));
    };
    Value* left = wide(0);
    Value* product = builder.CreateFMul(left, wide(1));
    return convertFloat(builder, builder.CreateFAdd(product, wide(2)), type);
  }
  return builder.target().abilities().fusesMultiplyAdd ? nullptr
                                                       : callMath(builder, emulation, arguments);
}

Value* emitPair(Builder& builder, Type* type, StringRef first, StringRef second, Value* argument) {
  Value* pair = PoisonValue::get(type);
  unsigned index = 0;
  for (const StringRef name : {first, second}) {
    Value* part = callMath(builder, name, argument);
    if (!part || part->getType() != type->getStructElementType(index))
      return nullptr;
    pair = builder.CreateInsertValue(pair, part, index++);
  }
  return pair;
}

Value* emitCall(Builder& builder, CallInst& call) {
  const auto arguments = to_vector_of<Value*, 4>(call.args());
  const Intrinsic::ID id = call.getIntrinsicID();
  switch (id) {
  case Intrinsic::not_intrinsic: {
    const Function* callee = call.getCalledFunction();
    if (callee && callee->getName().starts_with("__lw_inverse_root_"))
      return createRootEstimate(builder, arguments[0]);
    // The library asks for an unrounded product in this way where a cheaper emulation will do.
    if (!callee || !callee->getName().starts_with("__lw_fused_"))
      return nullptr;
    Value* emulated = emitFma(builder, arguments, "emulateFused");
    return emulated ? emulated : builder.CreateFMA(arguments[0], arguments[1], arguments[2]);
  }
  case Intrinsic::fma:
    return emitFma(builder, arguments, "emulateFma");
  case Intrinsic::frexp:
    return emitPair(builder, call.getType(), "frexpFraction", "frexpExponent", arguments[0]);
  case Intrinsic::modf:
    return emitPair(builder, call.getType(), "modfFraction", "modfInteger", arguments[0]);
  case Intrinsic::sincos:
    return emitPair(builder, call.getType(), "sin", "cos", arguments[0]);
  default:
    const StringRef name = functionFor(id, builder.target());
    return name.empty() ? nullptr : callMath(builder, name, arguments);
  }
}

} // namespace

Value* emitUnsupportedInstruction(Builder& builder, Instruction& instruction) {
  switch (instruction.getOpcode()) {
  case Instruction::FRem:
    return callMath(builder, "fmod", {instruction.getOperand(0), instruction.getOperand(1)});
  case Instruction::FPTrunc:
    if (instruction.getType()->getScalarType()->isHalfTy() &&
        instruction.getOperand(0)->getType()->getScalarType()->isDoubleTy())
      return convertFloat(builder, instruction.getOperand(0), instruction.getType());
    return nullptr;
  case Instruction::Call:
    return emitCall(builder, cast<CallInst>(instruction));
  default:
    return nullptr;
  }
}

} // namespace lanewise::compiler::builtins
