// What the passes that rewrite a SPIR-V module for the translator have in common.
#pragma once

#include "compiler/spirv/facts.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <deque>
#include <map>

namespace lanewise::compiler::spirv {

using Words = std::vector<uint32_t>;

void put(Words& section, spv::Op opcode, llvm::ArrayRef<uint32_t> operands);
inline Words operandsOf(const Instruction& instruction) {
  return {instruction.operands.begin(), instruction.operands.end()};
}
void appendText(Words& operands, std::string_view text);
std::string toBytes(const Words& words);

/// Copies a module that the gate has passed, instruction by instruction.
class Rewriter {
public:
  explicit Rewriter(const abi::SpirvModule& module);
  virtual ~Rewriter() = default;

  /// The bytes of the new module. The preamble is visited last.
  llvm::Expected<std::string> run();

protected:
  /// An id with its type.
  struct Typed {
    Id type;
    Id id;
  };

  // Each puts what takes the place of `instruction` in its section.
  virtual void rewritePreamble(const Instruction& instruction) { keep(preamble_, instruction); }
  virtual void rewriteGlobal(const Instruction& instruction) { keep(globals_, instruction); }
  virtual void rewriteInFunction(const Instruction& instruction) { keep(functions_, instruction); }

  static void keep(Words& section, const Instruction& instruction);
  /// Notes the first complaint that is not empty.
  void require(const std::string& complaint);

  Id newId() { return nextId_++; }
  Typed typed(Id id) const { return {newTypes_.lookup_or(id, facts_.typeOf(id)), id}; }
  /// An id for an instruction that is still to be put.
  Typed fresh(Id type);
  /// Adds a type or a constant, and tells the facts.
  void define(spv::Op opcode, Words operands);
  Id integerType(unsigned bits);
  /// A pointer type with the storage class of another.
  Id pointerLike(Id pointerType, Id pointee);
  /// A scalar constant. Without a type, an integer of 32 bits.
  Typed constant(uint64_t bits, Id type = 0);
  /// Calls an imported function whose name starts with `prefix`. Returns `result`.
  Typed call(Words& code, const std::string& prefix, Typed result, llvm::ArrayRef<Typed> arguments);

  const abi::SpirvModule& module_;
  Facts facts_;
  Words preamble_;
  Words globals_;
  Words functions_;

private:
  Id declare(const std::string& prefix, const Words& signature);

  std::string fault_;
  Words decorations_;
  Words declarations_;
  Id nextId_;
  std::deque<Words> defined_;
  llvm::DenseMap<uint64_t, Id> newTypes_;
  std::map<unsigned, Id> integerTypes_;
  std::map<std::pair<Id, uint64_t>, Id> constants_;
  std::map<std::pair<std::string, Words>, Id> declared_;
};

} // namespace lanewise::compiler::spirv
