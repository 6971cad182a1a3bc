// What one pass tells a later one about an instruction or a function. A mark stays with its owner
// when that is cloned or inlined, and no other file knows how it is stored.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

#include <optional>

namespace lanewise::compiler {

enum class Mark {
  /// The code may rely on this instruction's guard: where it fails, the chunk gives up.
  Speculated,
  /// This branch already has a way for when all lanes take it.
  Versioned,
  /// The inactive lanes of this masked store may read their words and write them back.
  Overhang,
  /// This load is only there for checkBounds(), to test the address of a store.
  StandsForStore,
  /// This load gives a chunk an argument that points to global or constant memory.
  Buffer,
  /// A sub-group has one copy of this alloca.
  SharedVariable,
  /// This fused multiply-add may also round twice.
  Contracted,
  /// This addition, or the one in this multiply-add, may be done in any order with others.
  Reorderable,
  /// This ends the header of a loop that is to run for one work-item after another.
  Serial,
};

void setMark(llvm::Instruction& instruction, Mark mark, bool present = true);
bool hasMark(const llvm::Value& value, Mark mark);

enum class FunctionMark {
  /// A whole sub-group calls it together, with equal arguments, and it then runs once. It stays out
  /// of line, calls no primitive, and keeps its own vector code.
  Shared,
  /// Each lane calls it with arguments of its own. Arguments are otherwise uniform.
  VaryingArguments,
  /// It applies another function to each element of its vectors, and has that one as its partner.
  /// Both stay out of line, so the other has the mark too, without a partner.
  Elementwise,
  /// It is a loop of a kernel, which runs for one work-item after another.
  Serial,
  /// It declares a vector variant of its partner.
  Variant,
  /// The unit of this kernel was compiled so that its arguments can be queried.
  ArgumentInfo,
};

void setMark(llvm::Function& function, FunctionMark mark, const llvm::Function* partner = nullptr);
bool hasMark(const llvm::Function& function, FunctionMark mark);
/// Null if `function` lacks the mark, or has it without a partner.
llvm::Function* partnerOf(const llvm::Function& function, FunctionMark mark);

/// Says of a kernel's argument that it points to a by-value struct in the argument block.
void markByValue(llvm::Argument& argument);
bool isByValue(const llvm::Argument& argument);

/// Atomic updates that a thread may add up in a table of its own.
struct TallyMark {
  /// Tells the kernel's buffers apart.
  uint32_t buffer;
  uint32_t slots;
};

void setMark(llvm::Instruction& update, TallyMark mark);
std::optional<TallyMark> tallyOf(const llvm::Instruction& update);

} // namespace lanewise::compiler
