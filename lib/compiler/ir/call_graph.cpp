#include "compiler/ir/call_graph.h"

#include "compiler/ir/primitives.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

using namespace llvm;

namespace lanewise::compiler {

Function* definedCallee(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

SmallVector<Function*> calleesFirst(const Function& root) {
  SmallVector<Function*> order;
  SmallPtrSet<Function*, 16> seen;
  SmallVector<std::pair<Function*, inst_iterator>> path;
  auto enter = [&](Function* function) {
    if (function && seen.insert(function).second)
      path.emplace_back(function, inst_begin(function));
  };
  enter(const_cast<Function*>(&root));
  while (!path.empty()) {
    auto& [function, next] = path.back();
    if (next == inst_end(function))
      order.push_back(path.pop_back_val().first);
    else
      enter(definedCallee(*next++));
  }
  return order;
}

SetVector<Function*> recursiveFunctions(Module& module) {
  SetVector<Function*> found;
  const CallGraph graph(module);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    for (const CallGraphNode* node : *component)
      if (node->getFunction() && component.hasCycle())
        found.insert(node->getFunction());
  return found;
}

void deleteUnreachable(Module& module) {
  ModuleAnalysisManager unused;
  GlobalDCEPass().run(module, unused);
}

bool hasLoop(const Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

uint64_t privateBytesOf(const Function& function) {
  uint64_t total = 0;
  for (const Instruction& instruction : instructions(function))
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      total = SaturatingAdd<uint64_t>(total, variable->getAllocationSize(function.getDataLayout())
                                                 .value_or(TypeSize::getFixed(UINT32_MAX)));
  return total;
}

SetVector<GlobalVariable*> localVariablesOf(const Function& function) {
  SetVector<Constant*> constants;
  for (const Instruction& instruction : instructions(function))
    for (Value* operand : instruction.operands())
      if (isa<GlobalVariable, ConstantExpr, ConstantAggregate>(operand))
        constants.insert(cast<Constant>(operand));
  SetVector<GlobalVariable*> variables;
  for (size_t next = 0; next < constants.size(); ++next) {
    Constant* constant = constants[next];
    auto* variable = dyn_cast<GlobalVariable>(constant);
    if (variable && variable->getAddressSpace() == LocalSpace)
      variables.insert(variable);
    if (!isa<GlobalValue>(constant))
      for (Value* operand : constant->operands())
        constants.insert(cast<Constant>(operand));
  }
  return variables;
}

} // namespace lanewise::compiler
