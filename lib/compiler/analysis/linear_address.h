// Takes addresses apart, to find those that lie a constant distance from each other.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <tuple>

namespace llvm {
class DataLayout;
class Value;
} // namespace llvm

namespace lanewise::compiler {

/// `base + offset + the sum of the terms`, exactly.
struct LinearAddress {
  enum Extension { None, Signed, Unsigned };
  /// A value, how it is extended to 64 bits, and its factor.
  using Term = std::tuple<const llvm::Value*, Extension, int64_t>;

  const llvm::Value* base = nullptr;
  /// Sorted, so that equal sums compare equal.
  llvm::SmallVector<Term, 4> terms;
  int64_t offset = 0;
};

LinearAddress decompose(const llvm::Value* pointer, const llvm::DataLayout& dataLayout);

} // namespace lanewise::compiler
