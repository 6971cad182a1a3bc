// Tells the optimiser that no two buffer arguments overlap, as `restrict` on each would.
//
// Assumes a chunk, and launches for which that holds. Sets form.separateBuffers if some access
// could move past a store because of it, and then leaves an alias scope on each access that goes
// through exactly one buffer argument.
#include "compiler/ir/alias_scopes.h"
#include "compiler/ir/marks.h"
#include "compiler/prepare/passes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise::compiler {

void separateBuffers(KernelState& state) {
  Function& function = *state.function;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  AccessesByObject accesses;
  SmallPtrSet<const Value*, 8> written;
  bool gains = false;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    for (Instruction& access : *block) {
      const Value* buffer = objectOf(access);
      if (!buffer || !hasMark(*buffer, Mark::Buffer))
        continue;
      accesses[buffer].push_back(&access);
      gains |= written.size() > written.count(buffer);
      if (isa<StoreInst>(access)) {
        written.insert(buffer);
        gains |= loops.getLoopFor(block) != nullptr;
      }
    }
  }
  state.form.separateBuffers = gains && declareApart(accesses);
}

} // namespace lanewise::compiler
