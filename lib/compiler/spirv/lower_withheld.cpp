// Emits the instructions that withholdInstructions() turned into calls.
#include "compiler/spirv/passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler::spirv {
namespace {

using enum spv::Op;
using Values = ArrayRef<Value*>;

uint64_t lengthOf(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getNumContainedTypes();
}

/// Each method gives null if the operands' types don't suit the instruction.
class Emitter : IRBuilder<> {
public:
  explicit Emitter(CallInst& call) : IRBuilder(&call), type_(call.getType()) {}

  Value* emit(spv::Op opcode, Values operands) {
    if (operands.empty())
      return nullptr;
    switch (opcode) {
    case OpCopyObject:
      return operands[0];
    case OpArithmeticFenceEXT:
      // Fusing is the only change that the optimiser would make across it.
      if (auto* product = dyn_cast<Instruction>(operands[0]);
          isa_and_nonnull<FPMathOperator>(product))
        product->setHasAllowContract(false);
      return operands[0];
    case OpCopyLogical:
      return copyAs(type_, operands[0]);
    case OpCompositeConstruct:
      return construct(operands);
    case OpCompositeExtract:
      return extract(operands[0], operands.drop_front());
    default:
      return operands.size() < 2 ? nullptr : emitOfTwo(opcode, operands);
    }
  }

private:
  Value* emitOfTwo(spv::Op opcode, Values operands) {
    switch (opcode) {
    case OpCompositeInsert:
      return insert(operands[0], operands[1], operands.drop_front(2));
    case OpPtrDiff:
      return difference(operands[0], operands[1], operands.back());
    case OpUntypedGroupAsyncCopyKHR:
      return operands.size() < 7 ? nullptr : copyInGroup(operands);
    case OpIAddCarry:
    case OpISubBorrow:
    case OpUMulExtended:
    case OpSMulExtended:
      return extended(opcode, operands[0], operands[1]);
    default:
      return dot(opcode, operands);
    }
  }

  Value* member(Value* whole, uint64_t index) {
    if (!whole || index >= lengthOf(whole->getType()))
      return nullptr;
    return whole->getType()->isVectorTy() ? CreateExtractElement(whole, index)
                                          : CreateExtractValue(whole, index);
  }

  static Type* memberType(Type* whole, uint64_t index) {
    return whole->getContainedType(whole->isStructTy() ? index : 0);
  }

  Value* withMember(Value* whole, uint64_t index, Value* part) {
    if (!whole || !part || index >= lengthOf(whole->getType()) ||
        part->getType() != memberType(whole->getType(), index))
      return nullptr;
    return whole->getType()->isVectorTy() ? CreateInsertElement(whole, part, index)
                                          : CreateInsertValue(whole, part, index);
  }

  static uint64_t literal(Value* operand) { return cast<ConstantInt>(operand)->getZExtValue(); }

  Value* extract(Value* whole, Values path) {
    return path.empty() ? whole : extract(member(whole, literal(path[0])), path.drop_front());
  }

  Value* insert(Value* part, Value* whole, Values path) {
    if (path.empty())
      return part;
    const uint64_t index = literal(path[0]);
    return withMember(whole, index, insert(part, member(whole, index), path.drop_front()));
  }

  Value* construct(Values parts) {
    Value* result = PoisonValue::get(type_);
    uint64_t next = 0;
    for (Value* part : parts) {
      const bool isVector = part->getType()->isVectorTy();
      for (uint64_t index = 0; index < (isVector ? lengthOf(part->getType()) : 1); ++index)
        result = withMember(result, next++, isVector ? member(part, index) : part);
    }
    return next == lengthOf(type_) ? result : nullptr;
  }

  Value* copyAs(Type* type, Value* value) {
    if (!value || value->getType() == type || !type->isAggregateType())
      return value;
    Value* result = PoisonValue::get(type);
    for (uint64_t index = 0; result && index < lengthOf(type); ++index)
      result = withMember(result, index, copyAs(memberType(type, index), member(value, index)));
    return result;
  }

  Value* difference(Value* a, Value* b, Value* size) {
    if (!a->getType()->isPointerTy() || !b->getType()->isPointerTy() || !type_->isIntegerTy())
      return nullptr;
    Value* start = CreatePtrToInt(b, size->getType());
    return CreateSExtOrTrunc(CreateSDiv(CreateSub(CreatePtrToInt(a, size->getType()), start), size),
                             type_);
  }

  Value* extended(spv::Op opcode, Value* a, Value* b) {
    Type* type = a->getType();
    if (!type->isIntOrIntVectorTy() || b->getType() != type)
      return nullptr;
    Value* low = opcode == OpIAddCarry    ? CreateAdd(a, b)
                 : opcode == OpISubBorrow ? CreateSub(a, b)
                                          : CreateMul(a, b);
    Value* high = nullptr;
    if (opcode == OpIAddCarry || opcode == OpISubBorrow) {
      high = CreateZExt(opcode == OpIAddCarry ? CreateICmpULT(low, a) : CreateICmpULT(a, b), type);
    } else {
      // The suffix of the name only says whether it is signed.
      high = callBuiltin(opcode == OpSMulExtended ? "_Z6mul_hiii" : "_Z6mul_hijj", type, {a, b});
    }
    return withMember(withMember(PoisonValue::get(type_), 0, low), 1, high);
  }

  Value* dot(spv::Op opcode, Values operands) {
    const bool saturates = is_contained({OpUDotAccSat, OpSDotAccSat, OpSUDotAccSat}, opcode);
    const bool isSigned = opcode != OpUDot && opcode != OpUDotAccSat;
    Value* a = operands[0];
    Value* b = operands[1];
    if (!type_->isIntegerTy() || !a->getType()->isIntOrIntVectorTy() ||
        a->getType() != b->getType() ||
        (saturates && (operands.size() < 3 || operands[2]->getType() != type_)))
      return nullptr;
    if (a->getType()->isIntegerTy(32))
      for (Value** packed : {&a, &b})
        *packed = CreateBitCast(*packed, FixedVectorType::get(getInt8Ty(), 4));
    Value* sum = ConstantInt::get(type_, 0);
    for (uint64_t index = 0; index < lengthOf(a->getType()); ++index) {
      Value* factor = CreateIntCast(member(a, index), type_, isSigned);
      sum = CreateAdd(sum,
                      CreateMul(factor, CreateIntCast(member(b, index), type_,
                                                      opcode == OpSDot || opcode == OpSDotAccSat)));
    }
    return saturates ? CreateBinaryIntrinsic(isSigned ? Intrinsic::sadd_sat : Intrinsic::uadd_sat,
                                             sum, operands[2])
                     : sum;
  }

  /// The operands are the scope, the two pointers, an element's bytes, their count, the stride and
  /// the event.
  Value* copyInGroup(Values operands) {
    const auto sizes = operands.slice(3, 3);
    if (!all_of(operands.slice(1, 2), [](Value* each) { return each->getType()->isPointerTy(); }) ||
        !all_of(sizes, [](Value* each) { return each->getType()->isIntegerTy(); }))
      return nullptr;
    return callBuiltin("_Z29async_work_group_strided_copyPv", type_,
                       {operands[1], operands[2], sizes[1], sizes[2], sizes[0], operands[6]});
  }

  Value* callBuiltin(StringRef name, Type* result, Values arguments) {
    SmallVector<Type*> types;
    for (const Value* argument : arguments)
      types.push_back(argument->getType());
    // LLVM numbers a name that is taken, and the built-ins' linker ignores that.
    return CreateCall(Function::Create(FunctionType::get(result, types, false),
                                       GlobalValue::ExternalLinkage, name + ".spirv",
                                       GetInsertBlock()->getModule()),
                      arguments);
  }

  Type* type_;
};

} // namespace

Error lowerWithheldInstructions(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    StringRef name = function.getName();
    unsigned number = 0;
    if (!name.consume_front(ownPrefix) || name.consumeInteger(10, number))
      continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto* call = dyn_cast<CallInst>(user);
      Value* result =
          call ? Emitter(*call).emit(spv::Op(number), to_vector_of<Value*>(call->args())) : nullptr;
      if (!result || result == call || result->getType() != call->getType())
        return createStringError(Twine("the SPIR-V module is invalid: the operands of an ") +
                                 spv::OpToString(spv::Op(number)) + " have the wrong types");
      call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
  return Error::success();
}

} // namespace lanewise::compiler::spirv
