#include "compiler/ir/remap_types.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

class Remapper final : ValueMapTypeRemapper, ValueMaterializer {
public:
  explicit Remapper(function_ref<Type*(Type*)> replacement) : replacement_(replacement) {}

  void run(Module& module) {
    std::vector<std::pair<GlobalObject*, GlobalObject*>> replaced;
    for (Function& function : make_early_inc_range(module))
      if (remapType(function.getFunctionType()) != function.getFunctionType())
        replaced.emplace_back(&function, retype(function));
    for (GlobalVariable& variable : make_early_inc_range(module.globals()))
      if (remapType(variable.getValueType()) != variable.getValueType())
        replaced.emplace_back(&variable, retype(variable));
    for (const auto& [old, fresh] : replaced)
      old->replaceAllUsesWith(fresh);

    ValueMapper mapper(values_, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, this, this);
    for (const auto& [old, fresh] : replaced)
      if (auto* variable = dyn_cast<GlobalVariable>(old); variable && variable->hasInitializer())
        cast<GlobalVariable>(fresh)->setInitializer(
            mapper.mapConstant(*variable->getInitializer()));
    for (Function& function : module) {
      function.setAttributes(remapAttributes(function.getAttributes(), function.getFunctionType()));
      for (Instruction& instruction : instructions(function)) {
        mapper.remapDbgRecordRange(&module, instruction.getDbgRecordRange());
        mapper.remapInstruction(instruction);
        if (auto* call = dyn_cast<CallBase>(&instruction))
          call->setAttributes(remapAttributes(call->getAttributes(), call->getFunctionType()));
      }
    }
    for (const auto& [old, fresh] : replaced)
      old->eraseFromParent();
  }

private:
  Type* remapType(Type* type) override {
    if (Type* known = types_.lookup(type))
      return known;
    Type* result = rebuild(type);
    return types_[type] = result;
  }

  Type* rebuild(Type* type) {
    if (Type* result = replacement_(type))
      return result;
    SmallVector<Type*> parts;
    for (Type* part : type->subtypes())
      parts.push_back(remapType(part));
    if (equal(parts, type->subtypes()))
      return type;
    if (auto* vector = dyn_cast<VectorType>(type))
      return VectorType::get(parts[0], vector->getElementCount());
    if (type->isArrayTy())
      return ArrayType::get(parts[0], type->getArrayNumElements());
    if (auto* structure = dyn_cast<StructType>(type))
      return StructType::get(type->getContext(), parts, structure->isPacked());
    if (type->isFunctionTy())
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), type->isFunctionVarArg());
    return type;
  }

  /// Converts the constants that ValueMapper can't.
  Value* materialize(Value* value) override {
    auto* constant = dyn_cast<ConstantData>(value);
    Type* type = constant ? remapType(value->getType()) : value->getType();
    if (type == value->getType() || isa<UndefValue>(value))
      return nullptr;
    if (constant->isNullValue())
      return Constant::getNullValue(type);
    if (auto* data = dyn_cast<ConstantDataArray>(value))
      return ConstantDataArray::getRaw(data->getRawDataValues(), data->getNumElements(),
                                       type->getArrayElementType());
    return ConstantExpr::getBitCast(constant, type);
  }

  AttributeList remapAttributes(AttributeList list, FunctionType* signature) {
    LLVMContext& context = signature->getContext();
    for (unsigned index = 0; index < signature->getNumParams(); ++index) {
      const AttributeSet attributes = list.getParamAttrs(index);
      if (!attributes.hasAttributes())
        continue;
      for (const Attribute& attribute : attributes)
        if (attribute.isTypeAttribute())
          list = list.replaceAttributeTypeAtIndex(context, index + AttributeList::FirstArgIndex,
                                                  attribute.getKindAsEnum(),
                                                  remapType(attribute.getValueAsType()));
      list = list.removeParamAttributes(
          context, index,
          AttributeFuncs::typeIncompatible(signature->getParamType(index), attributes));
    }
    if (!list.hasRetAttrs())
      return list;
    return list.removeRetAttributes(
        context, AttributeFuncs::typeIncompatible(signature->getReturnType(), list.getRetAttrs()));
  }

  Function* retype(Function& old) {
    Function* fresh = Function::Create(cast<FunctionType>(remapType(old.getFunctionType())),
                                       old.getLinkage(), old.getAddressSpace());
    old.getParent()->getFunctionList().insert(old.getIterator(), fresh);
    fresh->copyAttributesFrom(&old);
    fresh->copyMetadata(&old, 0);
    fresh->takeName(&old);
    fresh->splice(fresh->begin(), &old);
    for (auto [from, to] : zip(old.args(), fresh->args())) {
      to.takeName(&from);
      values_[&from] = &to;
    }
    return fresh;
  }

  GlobalVariable* retype(GlobalVariable& old) {
    auto* fresh = new GlobalVariable(*old.getParent(), remapType(old.getValueType()),
                                     old.isConstant(), old.getLinkage(), nullptr, "", &old,
                                     old.getThreadLocalMode(), old.getAddressSpace());
    fresh->copyAttributesFrom(&old);
    fresh->copyMetadata(&old, 0);
    fresh->takeName(&old);
    return fresh;
  }

  function_ref<Type*(Type*)> replacement_;
  DenseMap<Type*, Type*> types_;
  ValueToValueMapTy values_;
};

} // namespace

void remapTypes(Module& module, function_ref<Type*(Type*)> replacement) {
  Remapper(replacement).run(module);
}

} // namespace lanewise::compiler
