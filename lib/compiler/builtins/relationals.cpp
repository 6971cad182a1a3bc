// Relational functions, selections and shuffles.
#include "compiler/builtins/emit.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

Value* compare(Builder& builder, const Call& call) {
  const auto predicate = StringSwitch<CmpInst::Predicate>(call.name)
                             .Case("isequal", CmpInst::FCMP_OEQ)
                             .Case("isnotequal", CmpInst::FCMP_UNE)
                             .Case("isgreater", CmpInst::FCMP_OGT)
                             .Case("isgreaterequal", CmpInst::FCMP_OGE)
                             .Case("isless", CmpInst::FCMP_OLT)
                             .Case("islessequal", CmpInst::FCMP_OLE)
                             .Case("islessgreater", CmpInst::FCMP_ONE)
                             .Case("isordered", CmpInst::FCMP_ORD)
                             .Case("isunordered", CmpInst::FCMP_UNO)
                             .Default(CmpInst::BAD_FCMP_PREDICATE);
  if (predicate == CmpInst::BAD_FCMP_PREDICATE)
    return nullptr;
  return builder.CreateFCmp(predicate, call[0], call[1]);
}

Value* classify(Builder& builder, const Call& call) {
  if (call.name == "signbit")
    return builder.CreateIsNeg(builder.bitsOf(call[0]));
  if (call.name == "isnan")
    return builder.CreateFCmpUNO(call[0], call[0]);
  if (!is_contained({"isinf", "isfinite", "isnormal"}, call.name))
    return nullptr;
  Value* magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, builder.widen(call[0]));
  Constant* infinity = ConstantFP::getInfinity(magnitude->getType());
  if (call.name == "isinf")
    return builder.CreateFCmpOEQ(magnitude, infinity);
  Value* isFinite = builder.CreateFCmpOLT(magnitude, infinity);
  if (call.name == "isfinite")
    return isFinite;
  const fltSemantics& format = call[0]->getType()->getScalarType()->getFltSemantics();
  Constant* smallest = ConstantFP::get(magnitude->getType(),
                                       APFloat::getSmallestNormalized(format).convertToDouble());
  return builder.CreateAnd(isFinite, builder.CreateFCmpOGE(magnitude, smallest));
}

Value* anyOrAll(Builder& builder, const Call& call) {
  const auto operation = call.name == "any" ? Instruction::Or : Instruction::And;
  // Halving keeps the vector whole.
  Value* vector = call[0];
  unsigned count = elementCount(vector->getType());
  for (; count > 3; count /= 2) {
    Value* high =
        builder.CreateShuffleVector(vector, createSequentialMask(count / 2, count / 2, 0));
    vector = builder.CreateBinOp(
        operation, builder.CreateShuffleVector(vector, createSequentialMask(0, count / 2, 0)),
        high);
  }
  Value* bits = builder.element(vector, 0);
  for (unsigned index = 1; index < count; ++index)
    bits = builder.CreateBinOp(operation, bits, builder.element(vector, index));
  return builder.CreateZExt(builder.CreateIsNeg(bits), call.type);
}

Value* bitSelect(Builder& builder, const Call& call) {
  Value* ifClear = builder.bitsOf(call[0]);
  Value* changes = builder.CreateXor(ifClear, builder.bitsOf(call[1]));
  changes = builder.CreateAnd(changes, builder.bitsOf(call[2]));
  return builder.CreateBitCast(builder.CreateXor(ifClear, changes), call.type);
}

Value* pickElements(Builder& builder, Value* source, Value* mask, Type* type) {
  const unsigned count = elementCount(source->getType());
  Value* indices = builder.CreateURem(mask, ConstantInt::get(mask->getType(), count));
  return builder.assemble(type, [&](unsigned index) {
    return builder.CreateExtractElement(source, builder.element(indices, index));
  });
}

Function* permutationOf(Builder& builder, Type* words) {
  Module& module = *builder.GetInsertBlock()->getModule();
  const std::string name = (permutationPrefix + Twine(elementCount(words))).str();
  if (Function* existing = module.getFunction(name))
    return existing;
  Function* function = Function::Create(FunctionType::get(words, {words, words}, false),
                                        GlobalValue::InternalLinkage, name, module);
  // This keeps it out of line.
  function->addFnAttr(Attribute::Cold);
  function->addFnAttr(Attribute::NoInline);
  const IRBuilderBase::InsertPointGuard caller(builder);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "entry", function));
  builder.SetCurrentDebugLocation({});
  builder.CreateRet(pickElements(builder, function->getArg(0), function->getArg(1), words));
  return function;
}

/// Picking element by element takes time quadratic in their number.
Value* shuffle(Builder& builder, Value* source, Value* mask, Type* type) {
  const unsigned bits = type->getPrimitiveSizeInBits();
  if (isa<Constant>(mask) || source->getType() != type || type->getScalarSizeInBits() != 32 ||
      !mask->getType()->isIntOrIntVectorTy(32) || elementCount(mask->getType()) * 32 != bits ||
      bits <= builder.target().abilities().blockBits || bits > builder.target().vectorBits())
    return pickElements(builder, source, mask, type);
  return builder.CreateBitCast(
      builder.CreateCall(permutationOf(builder, mask->getType()), {builder.bitsOf(source), mask}),
      type);
}

} // namespace

Value* emitRelational(Builder& builder, const Call& call) {
  if (call.is("select", 3))
    return builder.CreateSelect(call.type->isVectorTy() ? builder.CreateIsNeg(call[2])
                                                        : builder.CreateIsNotNull(call[2]),
                                call[1], call[0]);
  if (call.is("bitselect", 3))
    return bitSelect(builder, call);
  if (call.is("any", 1) || call.is("all", 1))
    return anyOrAll(builder, call);
  if (call.is("shuffle", 2))
    return shuffle(builder, call[0], call[1], call.type);
  if (call.is("shuffle2", 3)) {
    const auto both = to_vector(seq<int>(2 * elementCount(call[0]->getType())));
    return shuffle(builder, builder.CreateShuffleVector(call[0], call[1], both), call[2],
                   call.type);
  }

  if (call.arguments.empty() || !call[0]->getType()->isFPOrFPVectorTy())
    return nullptr;
  Value* truth = call.arguments.size() == 1 ? classify(builder, call) : compare(builder, call);
  // True is 1 in a scalar and -1 in a vector.
  return truth ? builder.CreateIntCast(truth, call.type, call.type->isVectorTy()) : nullptr;
}

} // namespace lanewise::compiler::builtins
