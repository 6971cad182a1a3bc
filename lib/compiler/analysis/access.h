// Says what kind an access to memory is. Widening emits that kind, and the plan prices it.
#pragma once

#include "compiler/analysis/indexed_address.h"

namespace lanewise::compiler {

class Target;

/// With an example for a work-item `i` and a uniform `n`.
enum class AccessKind {
  /// `a[n]`: one scalar.
  Uniform,
  /// `a[i]`: whole vectors.
  Contiguous,
  /// `a[n - i]`: whole vectors, turned round.
  Reversed,
  /// A load of `a[2 * i]`: whole vectors, of which a shuffle drops the gaps.
  Gapped,
  /// `a[n * i]`: contiguous if a test at run time says so, and else strided.
  UnknownStride,
  /// `a[100 * i]`: lane by lane, from scalar addresses.
  Strided,
  /// `a[i ^ n]`: whole vectors, permuted, if `i` starts at a multiple of the width.
  Butterfly,
  /// A load of `constants[b[i]]`, with few constants: permutes of the registers that hold them.
  Table,
  /// `a[b[i]]`: a gather, or lane by lane from a vector of addresses.
  Scattered,
  /// Atomic, or of a type that has no vector: the instruction itself, once for each active lane.
  Serial,
};

struct Access {
  /// `instruction` is a load, a store or an atomic update. Nothing for any other.
  static std::optional<Access> of(const llvm::Instruction& instruction, const ShapeAnalysis& shapes,
                                  const Target& target);

  /// What the access is while the guesses about its address hold.
  AccessKind kind;
  /// What it is where they fail, or where a mask rules `kind` out. Equal to `kind` if neither can.
  AccessKind otherwise;
};

/// Whether `instruction` accesses memory at addresses that are neither equal nor neighbours.
bool isSparse(const ShapeAnalysis& shapes, const llvm::Instruction& instruction);

/// How much `value` grows in each iteration, if that is constant and nothing wraps.
std::optional<int64_t> advanceOf(const llvm::Value* value, const llvm::Loop& loop);

/// Whether `access` takes the next element, or the one before, in each iteration.
bool takesNextElement(const llvm::Instruction& access, const llvm::Loop& loop);

/// Whether it does so far from other work-items' elements.
bool walksAlongRow(const llvm::Instruction& access, const llvm::Loop& loop,
                   const ShapeAnalysis& shapes);

/// What `load` gives for each index from 0 on, as words. Empty unless registers can hold the table.
llvm::SmallVector<llvm::Constant*>
tableEntries(const llvm::LoadInst& load, const IndexedAddress& address, const Target& target);

} // namespace lanewise::compiler
