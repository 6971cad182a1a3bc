// The addresses of an access whose lanes are not at a fixed distance from each other.
#pragma once

#include "compiler/vectorize/lane_values.h"

#include <functional>
#include <optional>

namespace lanewise::compiler {

// All of these take a pointer of the scalar function, and emit at the builder's position.

llvm::Value* addressVector(LaneValues& lanes, llvm::Value* pointer);

/// Each lane's address as a scalar. With `redirect`, an inactive lane gets an active one's.
std::function<llvm::Value*(unsigned)> laneAddresses(LaneValues& lanes, llvm::Value* pointer,
                                                    bool redirect);

/// An access to element `ids ^ flips`, where the ids count up by one, as in a sorting network.
struct Butterfly {
  /// Whether the ids start at a multiple of the width. The elements are then a run, out of order.
  llvm::Value* isAligned;
  llvm::Value* run;
  llvm::Value* flips;

  /// Moves each lane of `vector`, which may be null, to `lane ^ flips`.
  llvm::Value* permute(llvm::IRBuilderBase& builder, llvm::Value* vector) const;
};

std::optional<Butterfly> findButterfly(LaneValues& lanes, llvm::Value* pointer,
                                       uint64_t elementBytes);

} // namespace lanewise::compiler
