// Gives each component of a vector of Booleans in memory a byte, so that it can be pointed to.
//
// LLVM packs them into bits. Leaves no such vector in the type of a variable, an address or an
// access.
#include "compiler/spirv/passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler::spirv {
namespace {

class Widener {
public:
  explicit Widener(LLVMContext& context) : builder_(context) {}

  void widen(GlobalVariable& variable) {
    Type* type = stored(variable.getValueType());
    builder_.ClearInsertionPoint();
    if (type != variable.getValueType() && variable.hasInitializer())
      variable.replaceInitializer(cast<Constant>(convert(variable.getInitializer(), type)));
  }

  void widen(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
      variable->setAllocatedType(stored(variable->getAllocatedType()));
    } else if (auto* address = dyn_cast<GetElementPtrInst>(&instruction);
               address && address->getResultElementType()) {
      address->setSourceElementType(stored(address->getSourceElementType()));
      address->setResultElementType(GetElementPtrInst::getIndexedType(
          address->getSourceElementType(), to_vector_of<Value*>(address->indices())));
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      store->setOperand(0, convert(store->getValueOperand(), stored(store->getAccessType())));
    } else if (auto* load = dyn_cast<LoadInst>(&instruction);
               load && stored(load->getType()) != load->getType()) {
      load->replaceAllUsesWith(
          convert(builder_.CreateAlignedLoad(stored(load->getType()), load->getPointerOperand(),
                                             load->getAlign(), load->isVolatile()),
                  load->getType()));
      load->eraseFromParent();
    }
  }

private:
  Type* stored(Type* type) {
    if (!type->isAggregateType())
      return type->isVectorTy() && type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;
    if (Type* known = types_.lookup(type))
      return known;
    const auto members = map_to_vector(type->subtypes(), [&](Type* each) { return stored(each); });
    Type* result = type;
    if (!equal(members, type->subtypes()))
      result =
          type->isArrayTy()
              ? static_cast<Type*>(ArrayType::get(members[0], type->getArrayNumElements()))
              : StructType::get(type->getContext(), members, cast<StructType>(type)->isPacked());
    return types_[type] = result;
  }

  Value* convert(Value* value, Type* type) {
    if (value->getType() == type)
      return value;
    if (isa<UndefValue>(value))
      return UndefValue::get(type);
    if (type->isVectorTy())
      return builder_.CreateZExtOrTrunc(value, type);
    Value* result = PoisonValue::get(type);
    const uint64_t count =
        type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
    for (unsigned index = 0; index < count; ++index)
      result = builder_.CreateInsertValue(result,
                                          convert(builder_.CreateExtractValue(value, index),
                                                  ExtractValueInst::getIndexedType(type, index)),
                                          index);
    return result;
  }

  IRBuilder<> builder_;
  DenseMap<Type*, Type*> types_;
};

} // namespace

void widenBooleanVectors(Module& module) {
  Widener widener(module.getContext());
  for (GlobalVariable& variable : module.globals())
    widener.widen(variable);
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      widener.widen(instruction);
}

} // namespace lanewise::compiler::spirv
