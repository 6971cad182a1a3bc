// The built-in library has no bfloat. A function that only moves values gets their bits, so that it
// keeps every one. Anything that computes does so in float, and its result is rounded.
#include "compiler/ir/bfloat_casts.h"
#include "compiler/ir/signature.h"
#include "compiler/program/passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr uint16_t signBit = 0x8000;
constexpr uint16_t quietNan = 0x7fc0;
/// The largest bfloat below 1.
constexpr double almostOne = 0x1.fep-1;

bool involvesBfloat(const Instruction& instruction) {
  return isBfloat(instruction.getType()) ||
         any_of(instruction.operands(), [](const Use& use) { return isBfloat(use->getType()); });
}

bool onlyMoves(StringRef name) {
  return name.starts_with("vload") || name.starts_with("vstore") || name.ends_with("select") ||
         name.contains("shuffle") || name.contains("broadcast") || name.contains("rotate");
}

class Widener {
public:
  explicit Widener(Instruction& instruction) : builder_(&instruction) {}

  /// Null if the instruction may stay.
  Value* rewrite(Instruction& instruction) {
    if (auto* binary = dyn_cast<BinaryOperator>(&instruction))
      return compute(binary->getOpcode(), binary->getOperand(0), binary->getOperand(1));
    if (auto* comparison = dyn_cast<FCmpInst>(&instruction))
      return builder_.CreateFCmp(comparison->getPredicate(), widen(comparison->getOperand(0)),
                                 widen(comparison->getOperand(1)));
    if (instruction.getOpcode() == Instruction::FNeg)
      return fromBits(builder_.CreateXor(toBits(instruction.getOperand(0)), signBit));
    if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
      return rewriteIntrinsic(*intrinsic);
    auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration() || !callee->getName().starts_with("_Z") ||
        isPrintf(*callee))
      return nullptr;
    const auto signature = builtins::parseSignature(callee->getName());
    return signature && !signature->parameters.empty() ? rewriteBuiltin(*call, *signature)
                                                       : nullptr;
  }

private:
  Type* replaced(Type* type, Type* scalar) const {
    return isBfloat(type) ? type->getWithNewType(scalar) : type;
  }
  Value* widen(Value* value) {
    return builder_.CreateFPExt(value, replaced(value->getType(), builder_.getFloatTy()));
  }
  Value* narrow(Value* value) {
    return builder_.CreateFPTrunc(value, value->getType()->getWithNewType(builder_.getBFloatTy()));
  }
  Value* toBits(Value* value) {
    return builder_.CreateBitCast(value, replaced(value->getType(), builder_.getInt16Ty()));
  }
  Value* fromBits(Value* value) {
    return builder_.CreateBitCast(value, value->getType()->getWithNewType(builder_.getBFloatTy()));
  }
  SmallVector<Value*> widenAll(CallInst& call) {
    return map_to_vector(call.args(), [&](Value* argument) { return widen(argument); });
  }

  Value* compute(Instruction::BinaryOps operation, Value* a, Value* b) {
    return narrow(builder_.CreateBinOp(operation, widen(a), widen(b)));
  }

  Value* magnitudeBits(Value* value) { return builder_.CreateAnd(toBits(value), signBit - 1); }

  Value* copySign(Value* magnitude, Value* sign) {
    return fromBits(
        builder_.CreateOr(magnitudeBits(magnitude), builder_.CreateAnd(toBits(sign), signBit)));
  }

  Value* rewriteIntrinsic(IntrinsicInst& call) {
    switch (call.getIntrinsicID()) {
    case Intrinsic::fabs:
      return fromBits(magnitudeBits(call.getArgOperand(0)));
    case Intrinsic::copysign:
      return copySign(call.getArgOperand(0), call.getArgOperand(1));
    case Intrinsic::fmuladd:
      return compute(Instruction::FAdd,
                     compute(Instruction::FMul, call.getArgOperand(0), call.getArgOperand(1)),
                     call.getArgOperand(2));
    default:
      Value* result = builder_.CreateIntrinsic(replaced(call.getType(), builder_.getFloatTy()),
                                               call.getIntrinsicID(), widenAll(call));
      return isBfloat(call.getType()) ? narrow(result) : result;
    }
  }

  /// The library goes by a call's types, and by the mangled name only for the sign of integers.
  Value* callAgain(CallInst& call, Type* result, ArrayRef<Value*> arguments) {
    const auto types = map_to_vector(arguments, [](Value* each) { return each->getType(); });
    Function* callee = Function::Create(FunctionType::get(result, types, /*isVarArg=*/false),
                                        GlobalValue::ExternalLinkage,
                                        call.getCalledFunction()->getName(), call.getModule());
    return builder_.CreateCall(callee, arguments);
  }

  Value* rewriteBuiltin(CallInst& call, const builtins::Signature& signature) {
    const StringRef name = signature.name;
    Value* first = call.getArgOperand(0);
    Value* last = call.getArgOperand(call.arg_size() - 1);
    const bool givesBfloat = isBfloat(call.getType());
    if (onlyMoves(name)) {
      const auto arguments = map_to_vector(call.args(), [&](Value* each) { return toBits(each); });
      Value* result = callAgain(call, replaced(call.getType(), builder_.getInt16Ty()), arguments);
      return givesBfloat ? fromBits(result) : result;
    }
    if (!givesBfloat)
      return callAgain(call, call.getType(), widenAll(call));
    if (name.starts_with("convert_"))
      return convert(first, signature.parameters[0].isSigned, name.take_back(4));
    if (name == "fabs")
      return fromBits(magnitudeBits(first));
    if (name == "copysign")
      return copySign(first, last);
    if (name == "nan")
      return fromBits(ConstantInt::get(replaced(call.getType(), builder_.getInt16Ty()), quietNan));
    if (name == "nextafter")
      return nextAfter(first, last);
    if (name == "dot")
      return dot(first, last);
    if (name == "fract" || name == "modf" || name == "sincos")
      return callWithSecondResult(call, name);
    return narrow(callAgain(call, replaced(call.getType(), builder_.getFloatTy()), widenAll(call)));
  }

  Value* convert(Value* value, bool isSigned, StringRef suffix) {
    const auto mode = StringSwitch<RoundingMode>(suffix)
                          .Case("_rtz", RoundingMode::TowardZero)
                          .Case("_rtp", RoundingMode::TowardPositive)
                          .Case("_rtn", RoundingMode::TowardNegative)
                          .Default(RoundingMode::NearestTiesToEven);
    if (mode != RoundingMode::NearestTiesToEven)
      return roundToBfloat(builder_, widen(value), isSigned, mode);
    Type* type = value->getType()->getWithNewType(builder_.getBFloatTy());
    if (value->getType()->isIntOrIntVectorTy())
      return isSigned ? builder_.CreateSIToFP(value, type) : builder_.CreateUIToFP(value, type);
    if (value->getType()->getScalarSizeInBits() == 16)
      value = builder_.CreateFPExt(value, type->getWithNewType(builder_.getFloatTy()));
    return narrow(value);
  }

  Value* nextAfter(Value* from, Value* to) {
    Value* x = widen(from);
    Value* y = widen(to);
    Value* bits = toBits(from);
    Value* one = ConstantInt::get(bits->getType(), 1);
    Value* shrinks =
        builder_.CreateICmpEQ(builder_.CreateFCmpOLT(x, y), builder_.CreateIsNeg(bits));
    Value* next = fromBits(builder_.CreateSelect(shrinks, builder_.CreateSub(bits, one),
                                                 builder_.CreateAdd(bits, one)));
    next = builder_.CreateSelect(builder_.CreateIsNull(magnitudeBits(from)),
                                 copySign(fromBits(one), to), next);
    next = builder_.CreateSelect(builder_.CreateFCmpOEQ(x, y), to, next);
    return builder_.CreateSelect(builder_.CreateFCmpUNO(x, y), compute(Instruction::FAdd, from, to),
                                 next);
  }

  /// Adds the products in order, in float.
  Value* dot(Value* a, Value* b) {
    Value* products = builder_.CreateFMul(widen(a), widen(b));
    const auto* vector = dyn_cast<FixedVectorType>(products->getType());
    if (!vector)
      return narrow(products);
    Value* sum = builder_.CreateExtractElement(products, uint64_t{0});
    for (unsigned index = 1; index < vector->getNumElements(); ++index)
      sum = builder_.CreateFAdd(sum, builder_.CreateExtractElement(products, index));
    return narrow(sum);
  }

  Value* callWithSecondResult(CallInst& call, StringRef name) {
    Value* x = widen(call.getArgOperand(0));
    Value* slot =
        IRBuilder<>(&call.getFunction()->getEntryBlock().front()).CreateAlloca(x->getType());
    Value* result = callAgain(call, x->getType(), {x, slot});
    builder_.CreateStore(narrow(builder_.CreateLoad(x->getType(), slot)), call.getArgOperand(1));
    if (name == "fract") {
      Value* limit = ConstantFP::get(x->getType(), almostOne);
      result = builder_.CreateSelect(builder_.CreateFCmpOGT(result, limit), limit, result);
    }
    return narrow(result);
  }

  IRBuilder<> builder_;
};

} // namespace

Error widenBfloat(Module& module, ProgramContext&) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      Value* result =
          involvesBfloat(instruction) ? Widener(instruction).rewrite(instruction) : nullptr;
      if (!result)
        continue;
      if (!instruction.getType()->isVoidTy())
        instruction.replaceAllUsesWith(result);
      instruction.eraseFromParent();
    }
  }
  for (Function& function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty())
      function.eraseFromParent();
  return Error::success();
}

} // namespace lanewise::compiler
