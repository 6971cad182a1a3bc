// Builds the loops around a chunk's code: over the chunks of a tile, and over tiles.
#pragma once

#include "compiler/ir/chunk.h"
#include "compiler/ir/kernel_state.h"

namespace lanewise::compiler {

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
