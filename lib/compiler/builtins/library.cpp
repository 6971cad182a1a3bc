#include "compiler/builtins/library.h"

#include "compiler/ir/signature.h"
#include "kernel/bitcode.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

constexpr unsigned constantAddressSpace = 2;

/// Renames a definition, so that it can't be taken for a function of the program's own.
void internalize(GlobalValue& value) {
  value.setName("builtin." + value.getName().str());
  value.setLinkage(GlobalValue::InternalLinkage);
}

} // namespace

Function* Library::import(StringRef name, ArrayRef<Type*> parameters) {
  if (!library_)
    load();
  const auto found = overloads_.find(name);
  if (found == overloads_.end())
    return nullptr;
  for (Function* function : found->second) {
    if (function->getFunctionType()->params() == parameters) {
      moveIntoProgram(*function);
      return function;
    }
  }
  return nullptr;
}

void Library::load() {
  const MemoryBufferRef buffer(kernel::bitcode(), "built-in functions");
  library_ = cantFail(getLazyBitcodeModule(buffer, program_.getContext()));
  for (Function& function : *library_)
    if (!function.isDeclaration() && !function.hasLocalLinkage())
      overloads_[parseSignature(function.getName())->name].push_back(&function);
}

void Library::moveIntoProgram(Constant& constant) {
  if (auto* function = dyn_cast<Function>(&constant))
    return moveIntoProgram(*function);
  if (auto* variable = dyn_cast<GlobalVariable>(&constant)) {
    if (variable->getParent() == &program_)
      return;
    variable->removeFromParent();
    internalize(*variable);
    program_.insertGlobalVariable(variable);
  }
  for (Value* operand : constant.operands())
    moveIntoProgram(*cast<Constant>(operand));
}

void Library::moveIntoProgram(Function& function) {
  if (function.getParent() == &program_)
    return;
  cantFail(function.materialize());
  if (!function.isDeclaration()) {
    internalize(function);
    imported_.push_back(&function);
  } else if (Function* existing = program_.getFunction(function.getName())) {
    function.replaceAllUsesWith(existing);
    return;
  }
  function.removeFromParent();
  program_.getFunctionList().push_back(&function);
  function.setCallingConv(CallingConv::C);

  for (Instruction& instruction : instructions(function)) {
    for (const Use& operand : instruction.operands())
      if (auto* constant = dyn_cast<Constant>(operand))
        moveIntoProgram(*constant);
    if (auto* call = dyn_cast<CallInst>(&instruction))
      call->setCallingConv(CallingConv::C);
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && load->getPointerAddressSpace() == constantAddressSpace)
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
  }
}

} // namespace lanewise::compiler::builtins
