// Whether the device supports the matrices of a SPIR-V module.
#pragma once

#include "compiler/spirv/facts.h"

namespace lanewise::compiler::matrix {

using spirv::Id;

/// Any id may be asked about, defined or not.
class MatrixFacts {
public:
  MatrixFacts(const abi::SpirvModule& module, const spirv::Facts& facts);

  bool isMatrix(Id type) const { return facts_.is(type, spv::Op::OpTypeCooperativeMatrixKHR); }
  /// Whether `type` is a matrix or has one among its members.
  bool holdsMatrix(Id type) const { return holders_.contains(type); }

  // Each of these gives a sentence for the build log, or nothing if all is well.
  std::string checkMatrixType(Id type) const;
  /// `types` are those of A, B, C and the result.
  std::string checkMultiplyAdd(std::array<Id, 4> types, uint32_t flags) const;
  std::string checkSameShape(Id type, Id other) const;

private:
  /// The operands of OpTypeCooperativeMatrixKHR.
  enum Parameter : uint8_t { ComponentType = 1, Scope, Rows, Columns, Use };

  uint64_t parameterOf(Id matrix, Parameter parameter) const;
  std::string componentName(Id matrix) const;
  std::string describe(Id type) const;

  const spirv::Facts& facts_;
  llvm::DenseSet<uint64_t> holders_;
};

} // namespace lanewise::compiler::matrix
