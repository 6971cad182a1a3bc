#include "compiler/program/flatten_debug_info.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

DIExpression* withoutAddressSpace(DIExpression* expression) {
  const ArrayRef<uint64_t> steps = expression->getElements();
  if (steps.size() < 4 || steps[0] != dwarf::DW_OP_constu || steps[2] != dwarf::DW_OP_swap ||
      steps[3] != dwarf::DW_OP_xderef)
    return expression;
  return DIExpression::get(expression->getContext(), steps.drop_front(4));
}

} // namespace

Error flattenDebugInfo(Module& module, ProgramContext&) {
  for (Function& function : module) {
    if (function.isDeclaration() || !function.getSubprogram())
      continue;
    function.getSubprogram()->replaceLinkageName(nullptr);
    for (Instruction& instruction : instructions(function))
      for (DbgVariableRecord& variable : filterDbgVars(instruction.getDbgRecordRange()))
        variable.setExpression(withoutAddressSpace(variable.getExpression()));
  }
  return Error::success();
}

} // namespace lanewise::compiler
