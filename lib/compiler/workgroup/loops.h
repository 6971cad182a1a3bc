// Builds the loops around a chunk's code: over the chunks of a tile, and over tiles.
#pragma once

#include "compiler/kernel_pass.h"
#include "compiler/workgroup/chunk.h"

namespace lanewise::compiler {

/// Emits `for (index = begin; index < end; index += step) body(index)`, for begin < end.
void emitLoop(llvm::IRBuilderBase& builder, llvm::Value* begin, llvm::Value* end, uint64_t step,
              llvm::function_ref<void(llvm::Value*)> body);

/// Emits `if (condition) then(); else otherwise();`.
void emitIf(
    llvm::IRBuilderBase& builder, llvm::Value* condition, llvm::function_ref<void()> then,
    llvm::function_ref<void()> otherwise = [] {});

/// The parameters of a function that runs the work-items of a tile from `begin` to `end`. A kernel
/// with barriers is always given the whole tile.
struct BoxParameters {
  llvm::Value* arguments;
  llvm::Value* launch;
  llvm::Value* scratch;
  /// The part of scratch memory for the chunks' states.
  llvm::Value* state;
  Value3 group;
  Value3 size;
  /// The global id of the tile's first work-item.
  Value3 origin;
  Value3 begin;
  Value3 end;

  llvm::SmallVector<llvm::Value*> list() const;
};

/// Creates the function with BoxParameters for a form whose passes have all run. What the form
/// can't run, or gives up on, goes to `general`. May add to the chunk's state.
llvm::Function* createBoxFunction(KernelState& state, llvm::Function* general);

} // namespace lanewise::compiler
