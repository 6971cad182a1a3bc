// Does away with work-groups that are too narrow to be of use.
//
// Assumes a chunk with structured control flow, which it keeps, and launches with the key's group
// size. If the key joins groups, leaves no query of a group: local and group ids come from the
// global id, so lanes can run on from group to group. In a group of one work-item, leaves no
// barrier.
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/prepare/passes.h"

using namespace llvm;

namespace lanewise::compiler {
namespace {

Value* answerFor(IRBuilder<>& builder, Primitive query, unsigned dimension, uint32_t size) {
  if (query != Primitive::LocalId && query != Primitive::GroupId)
    return builder.getInt64(size);
  Value* id = createQuery(builder, Primitive::GlobalId, dimension);
  id = builder.CreateNUWSub(id, createQuery(builder, Primitive::GlobalOffset, dimension));
  return query == Primitive::LocalId ? builder.CreateURem(id, builder.getInt64(size))
                                     : builder.CreateUDiv(id, builder.getInt64(size));
}

/// Null if `call` asks nothing of the group.
Value* answer(CallInst& call, const abi::Extent& size) {
  IRBuilder<> builder(&call);
  const Primitive query = calledPrimitive(&call);
  if (query == Primitive::LocalLinearId) {
    Value* id = builder.getInt64(0);
    for (const unsigned dimension : {2U, 1U, 0U}) {
      id = builder.CreateMul(id, builder.getInt64(size[dimension]));
      id =
          builder.CreateAdd(id, answerFor(builder, Primitive::LocalId, dimension, size[dimension]));
    }
    return id;
  }
  if (!is_contained({Primitive::LocalId, Primitive::GroupId, Primitive::LocalSize,
                     Primitive::EnqueuedLocalSize},
                    query))
    return nullptr;
  return answerByDimension(builder, call, [&](unsigned dimension) {
    return answerFor(builder, query, dimension, size[dimension]);
  });
}

} // namespace

void joinGroups(KernelState& state) {
  const abi::Extent& size = state.key.groupSize;
  abi::KernelTraits& traits = state.traits;
  if (state.waits || traits.usesSubGroups)
    return;
  if (size == abi::Extent{1, 1, 1} && traits.usesBarriers) {
    for (CallInst* barrier : callsTo(*state.function, Primitive::Barrier))
      barrier->eraseFromParent();
    traits.usesBarriers = false;
    state.reliesOnGroupSize = true;
  }
  if (size[0] == 0 || state.key.range[0] == 0)
    return;
  for (CallInst* call : instructionsOf<CallInst>(*state.function))
    if (Value* value = answer(*call, size))
      replaceAndErase(*call, value);
  traits.usesGroups = false;
  state.reliesOnGroupSize = true;
  state.optimizer.run(*state.function, "early-cse,instcombine<no-verify-fixpoint>");
  structureControlFlow(state);
}

} // namespace lanewise::compiler
