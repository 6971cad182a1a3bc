// Tells the optimiser that no two buffer arguments overlap, as `restrict` on each would.
//
// Assumes a chunk, and launches for which that holds. Sets form.separateBuffers if some access
// could move past a store because of it, and then leaves an alias scope on each access that goes
// through exactly one buffer argument.
#include "compiler/ir/marks.h"
#include "compiler/prepare/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Each buffer has a list of all the others.
constexpr size_t mostBuffers = 64;

const Value* bufferOf(const Instruction& access) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  if (!pointer)
    return nullptr;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects);
  return objects.size() == 1 && hasMark(*objects.front(), Mark::Buffer) ? objects.front() : nullptr;
}

} // namespace

void separateBuffers(KernelState& state) {
  Function& function = *state.function;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  MapVector<const Value*, SmallVector<Instruction*>> accesses;
  SmallPtrSet<const Value*, 8> written;
  bool gains = false;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    for (Instruction& access : *block) {
      const Value* buffer = bufferOf(access);
      if (!buffer)
        continue;
      accesses[buffer].push_back(&access);
      gains |= written.size() > written.count(buffer);
      if (isa<StoreInst>(access)) {
        written.insert(buffer);
        gains |= loops.getLoopFor(block) != nullptr;
      }
    }
  }
  state.form.separateBuffers = gains && accesses.size() > 1 && accesses.size() <= mostBuffers;
  if (!state.form.separateBuffers)
    return;

  LLVMContext& context = function.getContext();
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
}

} // namespace lanewise::compiler
