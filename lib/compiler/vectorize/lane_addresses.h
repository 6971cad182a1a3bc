// The addresses of an access whose lanes are not at a fixed distance from each other.
#pragma once

#include "compiler/analysis/indexed_address.h"
#include "compiler/vectorize/lane_values.h"

namespace lanewise::compiler {

// All of these take a pointer of the scalar function, and emit at the builder's position.

/// The part of `address` that all lanes share.
llvm::Value* emitBase(LaneValues& lanes, const IndexedAddress& address);

llvm::Value* addressVector(LaneValues& lanes, llvm::Value* pointer);

/// Each lane's address as a scalar. With `redirect`, an inactive lane gets an active one's.
llvm::SmallVector<llvm::Value*> laneAddresses(LaneValues& lanes, llvm::Value* pointer,
                                              bool redirect = false);

/// An access to element `ids ^ flips`, where the ids count up by one, as in a sorting network.
struct Butterfly {
  /// Whether the ids start at a multiple of the width. The elements are then a run, out of order.
  llvm::Value* isAligned;
  llvm::Value* run;
  llvm::Value* flips;

  /// Moves each lane of `vector`, which may be null, to `lane ^ flips`.
  llvm::Value* permute(LaneValues& lanes, llvm::Value* vector) const;
};

/// For an access of the kind Butterfly.
Butterfly emitButterfly(LaneValues& lanes, llvm::Value* pointer);

} // namespace lanewise::compiler
