// The vector code made so far for each value of a scalar function.
#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/vectors.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

class Report;
class Target;

class LaneValues {
public:
  struct Entry {
    /// For an affine value: its first lane, and its stride unless that is 0.
    llvm::Value* base = nullptr;
    llvm::Value* stride = nullptr;
    /// For a guessed value: true if it really is affine.
    llvm::Value* guard = nullptr;
    /// For a guessed or varying value: all lanes.
    llvm::Value* wide = nullptr;
    /// For a condition: whether it holds in any lane, and in all, where scalars can tell.
    llvm::Value* any = nullptr;
    llvm::Value* all = nullptr;
  };

  LaneValues(const ShapeAnalysis& shapes, const Target& target, unsigned width,
             const llvm::Function& function, Report* report);

  // All of these emit at the builder's position, and take values of the scalar function.

  llvm::Value* baseOf(llvm::Value* value) const;
  /// An integer of the value's size.
  llvm::Value* strideOf(llvm::Value* value);
  /// The constant true for a value that is not guessed.
  llvm::Value* guardOf(llvm::Value* value);
  /// What `lane` holds if the value is affine.
  llvm::Value* affineLane(llvm::Value* value, llvm::Value* lane);
  llvm::Value* vectorOf(llvm::Value* value);
  /// What `lane`, an i32, holds.
  llvm::Value* laneOf(llvm::Value* value, llvm::Value* lane);
  /// An i32.
  llvm::Value* firstActiveLane();
  llvm::Value* any(llvm::Value* condition);
  llvm::Value* all(llvm::Value* condition);

  // These take values of the vector function.

  llvm::Value* broadcast(llvm::Value* scalar);
  /// Repeats each lane of `mask` to match vectors with `count` elements in each lane.
  llvm::Value* spread(llvm::Value* mask, unsigned count);
  llvm::Value* extractLane(llvm::Value* wide, llvm::Type* type, llvm::Value* lane);
  llvm::Value* insertLane(llvm::Value* wide, llvm::Value* scalar, llvm::Value* lane);
  /// splitElements() and joinElements(), which remember each other's results within a block.
  llvm::SmallVector<llvm::Value*> split(llvm::Value* wide, unsigned count);
  llvm::Value* join(llvm::ArrayRef<llvm::Value*> elements);
  /// An integer with one bit for each lane.
  llvm::Value* bitsOf(llvm::Value* mask);
  /// 0, 1, 2 and so on.
  llvm::Constant* laneNumbers(llvm::Type* type) const;

  /// Emits `condition ? usual() : rare()`, without a branch if the condition is constant. The two
  /// return null if they have no result.
  llvm::Value* choose(llvm::Value* condition, llvm::function_ref<llvm::Value*()> usual,
                      llvm::function_ref<llvm::Value*()> rare);
  llvm::BasicBlock* createBlock(const llvm::Twine& name);

  void remark(const llvm::Instruction& instruction, const llvm::Twine& text) const;

  const ShapeAnalysis& shapes;
  const Target& target;
  const unsigned width;
  /// The function is so large that less code is better than faster code.
  const bool compact;
  llvm::IRBuilder<> builder;
  llvm::DenseMap<const llvm::Value*, Entry> entries;
  /// Strided accesses stay whole, for transposeRows().
  bool keepsStrides = false;
  /// Guesses are as likely to fail as to hold.
  bool doubtsGuesses = false;
  /// The scalar function's condition for the lanes that are active, or null if all are.
  llvm::Value* mask = nullptr;
  /// A store of the scalar function that is emitted together with the next one.
  llvm::StoreInst* heldStore = nullptr;

private:
  Report* report_;
  llvm::DenseMap<std::pair<llvm::Value*, llvm::BasicBlock*>, llvm::SmallVector<llvm::Value*>>
      elements_;
};

} // namespace lanewise::compiler
