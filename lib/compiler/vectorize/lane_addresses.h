// The addresses of an access whose lanes are not at a fixed distance from each other.
#pragma once

#include "compiler/vectorize/lane_values.h"

#include <optional>

namespace lanewise::compiler {

// All of these take a pointer of the scalar function, and emit at the builder's position.

/// An address as a scalar plus an index times a scale, which the CPU adds up itself.
struct IndexedAddress {
  /// Emits nothing.
  static std::optional<IndexedAddress> of(const LaneValues& lanes, llvm::Value* pointer);

  llvm::Value* base(LaneValues& lanes) const;
  /// `indices` is one index or a vector of them.
  llvm::Value* at(llvm::IRBuilderBase& builder, llvm::Value* base, llvm::Value* indices) const;

  // The values are those of the scalar function.
  llvm::Value* index;
  uint64_t scale;
  bool isSigned;
  llvm::Value* root;
  llvm::APInt offset;
  llvm::SmallVector<std::pair<llvm::Value*, llvm::APInt>, 4> uniformTerms;
};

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

bool isButterfly(const LaneValues& lanes, llvm::Value* pointer, uint64_t elementBytes);
Butterfly emitButterfly(LaneValues& lanes, llvm::Value* pointer);

} // namespace lanewise::compiler
