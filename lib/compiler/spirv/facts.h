// What the ids of a SPIR-V module stand for.
#pragma once

#include "abi/spirv_module.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace lanewise::compiler::spirv {

using Id = uint32_t;
using Instruction = abi::SpirvInstruction;

/// Any id may be asked about, defined or not.
class Facts {
public:
  explicit Facts(const abi::SpirvModule& module);

  /// Takes note of an instruction, whose words must outlive this object.
  void learn(const Instruction& instruction);

  /// OpNop if there is none.
  Instruction definitionOf(Id id) const { return definitions_.lookup_or(id, Instruction{}); }
  Id typeOf(Id value) const { return types_.lookup(value); }
  /// The bits of a scalar constant. Specialisation constants have none until they are folded.
  std::optional<uint64_t> valueOf(Id constant) const;

  bool is(Id id, spv::Op opcode) const { return definitionOf(id).opcode == opcode; }
  /// The type of a member of a composite type.
  Id memberOf(Id type, uint64_t index) const;
  /// The members of a composite type, and 1 for any other.
  uint64_t lengthOf(Id type) const;
  /// The components' type for a vector, and else `type`.
  Id scalarOf(Id type) const { return is(type, spv::Op::OpTypeVector) ? memberOf(type, 0) : type; }
  /// Of a scalar type or a vector's components. A Boolean has 1, and what is no number 0.
  unsigned bitsOf(Id type) const;
  /// Zero if the pointer is untyped.
  Id pointeeOf(Id pointer) const;
  /// The distance between the elements of an array of `type`, in bytes.
  uint64_t sizeOf(Id type) const { return layouts_.lookup(type).bytes; }

private:
  struct Layout {
    uint64_t bytes = 0;
    uint64_t alignment = 1;
  };
  Layout layOut(const Instruction& type) const;

  // The keys are wider than ids, as the maps reserve their largest ones.
  llvm::DenseMap<uint64_t, Instruction> definitions_;
  llvm::DenseMap<uint64_t, Id> types_;
  llvm::DenseMap<uint64_t, Layout> layouts_;
  llvm::DenseSet<uint64_t> packed_;
};

/// The id that `instruction` defines, or 0.
Id resultOf(const Instruction& instruction);

} // namespace lanewise::compiler::spirv
