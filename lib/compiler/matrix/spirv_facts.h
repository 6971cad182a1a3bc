// What the ids of a SPIR-V module stand for, and whether the device supports its matrices.
#pragma once

#include "abi/program.h"
#include "abi/spirv_module.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace lanewise::compiler::matrix {

using Id = uint32_t;

/// Any id may be asked about, defined or not.
class SpirvFacts {
public:
  SpirvFacts(const abi::SpirvModule& module, std::span<const abi::SpecConstant> specialization);

  /// OpNop if there is none.
  const abi::SpirvInstruction& definitionOf(Id id) const;
  Id typeOf(Id value) const { return types_.lookup(value); }
  /// The value of an integer or Boolean constant, after specialisation.
  std::optional<uint64_t> valueOf(Id constant) const;

  bool isMatrix(Id type) const;
  /// Whether `type` is a matrix or has one among its members.
  bool holdsMatrix(Id type) const { return holders_.contains(type); }
  /// The type of a member of a composite type.
  Id memberOf(Id type, uint64_t index) const;
  /// Zero if the pointer is untyped.
  Id pointeeOf(Id pointer) const;
  /// The size of a scalar or vector type, and zero for any other.
  uint32_t bytesOf(Id type) const;

  // Each of these gives a sentence for the build log, or nothing if all is well.
  std::string checkMatrixType(Id type) const;
  /// `types` are those of A, B, C and the result.
  std::string checkMultiplyAdd(std::array<Id, 4> types, uint32_t flags) const;
  std::string checkSameShape(Id type, Id other) const;

private:
  /// The operands of OpTypeCooperativeMatrixKHR.
  enum Parameter : uint8_t { ComponentType = 1, Scope, Rows, Columns, Use };

  void evaluate(const abi::SpirvInstruction& instruction, std::optional<uint64_t> specialized);
  std::optional<uint64_t> fold(const abi::SpirvInstruction& instruction) const;
  unsigned bitsOf(Id type) const;
  uint64_t parameterOf(Id matrix, Parameter parameter) const;
  std::string componentName(Id matrix) const;
  std::string describe(Id type) const;

  // The keys are wider than ids, as the maps reserve their largest ones.
  llvm::DenseMap<uint64_t, const abi::SpirvInstruction*> definitions_;
  llvm::DenseMap<uint64_t, Id> types_;
  llvm::DenseMap<uint64_t, uint64_t> values_;
  llvm::DenseSet<uint64_t> holders_;
};

} // namespace lanewise::compiler::matrix
