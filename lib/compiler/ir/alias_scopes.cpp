#include "compiler/ir/alias_scopes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace lanewise::compiler {

const Value* objectOf(const Instruction& access) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  if (!pointer)
    return nullptr;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects);
  return objects.size() == 1 ? objects.front() : nullptr;
}

bool declareApart(const AccessesByObject& accesses) {
  // Each object has a list of all the others.
  constexpr size_t mostObjects = 64;
  if (accesses.size() < 2 || accesses.size() > mostObjects)
    return false;
  LLVMContext& context = accesses.front().first->getContext();
  MDNode* domain = MDBuilder(context).createAnonymousAliasScopeDomain();
  SmallVector<Metadata*> scopes(accesses.size());
  for (Metadata*& scope : scopes)
    scope = MDBuilder(context).createAnonymousAliasScope(domain);
  for (const auto [scope, own] : zip(scopes, make_second_range(accesses))) {
    SmallVector<Metadata*> others = scopes;
    erase(others, scope);
    for (Instruction* access : own) {
      access->setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, scope));
      access->setMetadata(LLVMContext::MD_noalias, MDNode::get(context, others));
    }
  }
  return true;
}

} // namespace lanewise::compiler
