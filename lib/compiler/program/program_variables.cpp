// Decides what of a program is kept, and what its kernels share.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/primitives.h"
#include "compiler/program/passes.h"
#include "compiler/target/target.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

bool isShared(const GlobalVariable& variable) {
  return !variable.isDeclaration() && !variable.isConstant() &&
         variable.getAddressSpace() != LocalSpace;
}

/// The shared variables, and the constants that their initialisers point to.
Expected<SetVector<GlobalVariable*>> findSharedData(Module& module) {
  SetVector<Constant*> reached;
  for (GlobalVariable& variable : make_filter_range(module.globals(), isShared))
    reached.insert(&variable);
  SetVector<GlobalVariable*> data;
  for (size_t next = 0; next < reached.size(); ++next) {
    Constant* constant = reached[next];
    auto* variable = dyn_cast<GlobalVariable>(constant);
    if (variable && variable->getAddressSpace() != LocalSpace)
      data.insert(variable);
    else if (isa<GlobalValue>(constant))
      return createStringError("a program-scope variable can't point to '" + constant->getName() +
                               "'");
    for (Value* operand : constant->operand_values())
      if (!isa<ConstantData>(operand))
        reached.insert(cast<Constant>(operand));
  }
  return data;
}

} // namespace

Error removeUnused(Module& module, ProgramContext&) {
  if (module.getNamedGlobal("llvm.global_ctors") || module.getNamedGlobal("llvm.global_dtors"))
    return createStringError("the device doesn't run program-scope constructors or destructors");
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() == ConstantSpace)
      variable.setConstant(true);
    if (variable.hasAppendingLinkage())
      variable.eraseFromParent(); // Annotations, and lists of what a linker must keep.
  }
  for (GlobalValue& value : module.global_values()) {
    const auto* function = dyn_cast<Function>(&value);
    const auto* variable = dyn_cast<GlobalVariable>(&value);
    const bool isRoot = (function && isSpirKernel(*function)) || (variable && isShared(*variable));
    if (!value.isDeclaration())
      value.setLinkage(isRoot ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
    if (value.getName().starts_with(reservedPrefix))
      return createStringError("the name '" + value.getName() + "' is reserved");
    if (auto* object = dyn_cast<GlobalObject>(&value)) {
      object->setComdat(nullptr);
      object->setSection("");
    }
  }
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  deleteUnreachable(module);
  return Error::success();
}

Error extractVariables(Module& module, ProgramContext& context) {
  auto data = findSharedData(module);
  if (!data || data->empty())
    return data.takeError();
  for (GlobalVariable* variable : *data) {
    const uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable->getValueType());
    if (bytes > abi::maxGlobalVariableBytes)
      return createStringError("variable '" + variable->getName() + "' takes " + Twine(bytes) +
                               " bytes, but the limit is " + Twine(abi::maxGlobalVariableBytes));
    if (!variable->isConstant())
      context.executable.variableBytes += bytes;
    // The suffix keeps it apart from the runtime's symbols.
    variable->setName(variable->getName().str() + ".variable");
    variable->setLinkage(GlobalValue::ExternalLinkage);
    variable->setVisibility(GlobalValue::DefaultVisibility);
    variable->setDSOLocal(false);
  }

  ValueToValueMapTy copies;
  const auto definitions = CloneModule(module, copies, [&](const GlobalValue* value) {
    return data->contains(const_cast<GlobalVariable*>(dyn_cast<GlobalVariable>(value)));
  });
  StripDebugInfo(*definitions);
  deleteUnreachable(*definitions);
  for (GlobalVariable* variable : *data)
    variable->setInitializer(nullptr);
  return context.target.emit(*definitions, Effort::None, /*assembly=*/false)
      .moveInto(context.executable.variablesObject);
}

} // namespace lanewise::compiler
