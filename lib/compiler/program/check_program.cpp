// Finds the faults in a program that only show once it is linked.
#include "compiler/ir/call_graph.h"
#include "compiler/program/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>

using namespace llvm;

namespace lanewise::compiler {
namespace {

std::string quotedName(StringRef name) {
  name.consume_front("__clang_ocl_kern_imp_");
  return "'" + demangle(name) + "'";
}

std::string quotedName(const Value& value) {
  return quotedName(value.getName());
}

/// The way to a double inside `type`, such as ".1[].0", or nothing if it has none.
std::optional<std::string> findDouble(Type* type, SmallPtrSetImpl<Type*>& visited) {
  if (type->getScalarType()->isDoubleTy())
    return "";
  if (type->isAggregateType() && visited.insert(type).second)
    for (const auto [index, part] : enumerate(type->subtypes()))
      if (const auto rest = findDouble(part, visited))
        return (type->isArrayTy() ? "[]" : "." + std::to_string(index)) + *rest;
  return std::nullopt;
}

std::optional<std::string> findDouble(Type* type) {
  SmallPtrSet<Type*, 8> visited;
  return findDouble(type, visited);
}

std::optional<std::string> findDoubleArgument(const Function& kernel) {
  const MDNode* names = kernel.getMetadata("kernel_arg_name");
  for (const Argument& argument : kernel.args()) {
    const auto path =
        findDouble(argument.hasByValAttr() ? argument.getParamByValType() : argument.getType());
    if (!path)
      continue;
    std::string place = "argument " + std::to_string(argument.getArgNo());
    if (names && argument.getArgNo() < names->getNumOperands())
      if (const auto* name = dyn_cast<MDString>(names->getOperand(argument.getArgNo())))
        place += name->getString().empty() ? "" : " ('" + name->getString().str() + "')";
    return path->empty() ? place : place + ", field " + path->substr(path->starts_with("."));
  }
  return std::nullopt;
}

std::optional<std::string> findDoubleInstruction(const Function& kernel) {
  SetVector<const Function*> reached;
  reached.insert(&kernel);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const Instruction& instruction : instructions(*reached[next])) {
      if (const auto* call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        reached.insert(call->getCalledFunction());
      if (!findDouble(instruction.getType()) && none_of(instruction.operands(), [](const Use& use) {
            return findDouble(use->getType()).has_value();
          }))
        continue;
      std::string text;
      raw_string_ostream(text) << instruction;
      std::string place =
          "the instruction `" + StringRef(text).trim().str() + "` of " + quotedName(*reached[next]);
      if (const DILocation* location = instruction.getDebugLoc())
        place += " at " + location->getFilename().str() + ":" + std::to_string(location->getLine());
      return place;
    }
  }
  return std::nullopt;
}

/// Names that the kernel compiler or the driver defines.
bool isProvided(const Function& function) {
  return function.getIntrinsicID() != Intrinsic::not_intrinsic ||
         function.getName().starts_with(reservedPrefix) || function.getName() == "__truncsfbf2" ||
         function.getName() == "__truncdfbf2";
}

void findBadCalls(const Function& function, std::set<std::string>& faults) {
  for (const Instruction& instruction : instructions(function)) {
    if (const auto* array = dyn_cast<AllocaInst>(&instruction); array && !array->isStaticAlloca())
      faults.insert(quotedName(function) +
                    " allocates private memory at run time, as with __builtin_alloca");
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (!call)
      continue;
    const auto* callee = dyn_cast<Function>(call->getCalledOperand());
    if (!callee)
      faults.insert(quotedName(function) +
                    (call->isInlineAsm() ? " has inline assembly" : " makes an indirect call"));
    else if (callee->getFunctionType() != call->getFunctionType())
      faults.insert(quotedName(function) + " calls " + quotedName(*callee) +
                    " with other types than it is defined with");
    else if (callee->isDeclaration() && !isProvided(*callee))
      faults.insert("undefined function " + quotedName(*callee) + ", called by " +
                    quotedName(function));
  }
}

} // namespace

Error findDoubles(const Module& module) {
  Error errors = Error::success();
  for (const Function& kernel : make_filter_range(module, isSpirKernel)) {
    auto place = findDoubleArgument(kernel);
    if (!place)
      place = findDoubleInstruction(kernel);
    if (place)
      errors = joinErrors(std::move(errors),
                          createStringError("the device lacks cl_khr_fp64, but kernel " +
                                            quotedName(kernel) + " has a double in " + *place));
  }
  return errors;
}

Error checkDoubles(Module& module, ProgramContext& context) {
  return context.features.has("cl_khr_fp64") ? Error::success() : findDoubles(module);
}

Error checkCalls(Module& module, ProgramContext&) {
  std::set<std::string> faults;
  if (!module.getModuleInlineAsm().empty())
    faults.insert("the program has inline assembly");
  for (const Function& function : module)
    findBadCalls(function, faults);
  for (const GlobalVariable& variable : module.globals())
    if (variable.isDeclaration() && variable.isConstantUsed())
      faults.insert("undefined variable " + quotedName(variable));

  // A copy that unfoldRecursion() made has a number after its name.
  for (const Function* function : recursiveFunctions(module))
    faults.insert(
        quotedName(function->getName().split('.').first) +
        " is recursive, and constant arguments don't end that. OpenCL allows no recursion");

  Error errors = Error::success();
  for (const std::string& fault : faults)
    errors = joinErrors(std::move(errors), createStringError(fault));
  return errors;
}

} // namespace lanewise::compiler
