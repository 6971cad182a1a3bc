// Moves private variables off the stack where they can't stay there.
//
// Applies to a function with ChunkParameters. Leaves on the stack only a modest amount that need
// not outlive a barrier, and the rest in the chunk's state. Leaves no __lw_is_private.
#include "compiler/ir/chunk.h"
#include "compiler/ir/primitives.h"
#include "compiler/workgroup/passes.h"

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr uint64_t stackBudgetBytes = 256 << 10;

} // namespace

void placePrivateMemory(KernelState& state) {
  Function& function = *state.function;
  if (!isChunk(function))
    return;
  Value* memory = ChunkParameters::of(function).state;
  const SmallVector<CallInst*> tests = callsTo(function, Primitive::IsPrivate);
  uint64_t stackLeft = state.traits.usesBarriers || !tests.empty() ? 0 : stackBudgetBytes;
  for (AllocaInst* variable : instructionsOf<AllocaInst>(function)) {
    const std::optional<TypeSize> bytes = variable->getAllocationSize(function.getDataLayout());
    if (!bytes)
      continue;
    if (*bytes < stackLeft) {
      stackLeft -= *bytes;
      continue;
    }
    const uint64_t offset = state.chunk.add(*bytes, variable->getAlign());
    IRBuilder<> builder(variable);
    replaceAndErase(*variable, builder.CreatePtrAdd(memory, builder.getInt64(offset)));
  }
  for (CallInst* test : tests) {
    IRBuilder<> builder(test);
    Value* offset =
        builder.CreateSub(builder.CreatePtrToInt(test->getArgOperand(0), builder.getInt64Ty()),
                          builder.CreatePtrToInt(memory, builder.getInt64Ty()));
    replaceAndErase(*test, builder.CreateICmpULT(offset, builder.getInt64(state.chunk.bytes)));
  }
}

} // namespace lanewise::compiler
