// Finds the shape of every value in a function, and which of its blocks run for the same lanes.
#pragma once

#include "compiler/analysis/block_order.h"
#include "compiler/analysis/shape.h"

#include <functional>

namespace lanewise::compiler {

class ShapeAnalysis {
public:
  /// Fixes the shape of an argument or an instruction.
  using Seeds = std::function<std::optional<Shape>(const llvm::Value*)>;

  /// Assumes the form that structureControlFlow() leaves.
  ShapeAnalysis(llvm::Function& function, unsigned width, Seeds seeds = nullptr);

  const BlockOrder& order() const { return order_; }
  unsigned width() const { return width_; }
  Shape shapeOf(const llvm::Value* value) const;
  /// The test that `instruction` itself adds to those of its operands.
  Guard guardOf(const llvm::Instruction& instruction) const;

  /// Whether lanes can take different ways out of `block`.
  bool splitsLanes(const llvm::BasicBlock* block) const;
  /// Whether lanes can leave `loop` at different times.
  bool isDivergent(const llvm::Loop* loop) const { return divergentLoops_.contains(loop); }
  /// Whether lanes can reach `block` over different edges, or from different iterations.
  bool mergesLanes(const llvm::BasicBlock* block) const { return merges_.contains(block); }
  /// The first block that provably runs for the same lanes as `block`. Blocks led by the entry
  /// block run for all lanes or none.
  const llvm::BasicBlock* leaderOf(const llvm::BasicBlock* block) const {
    return leaders_.at(block);
  }

private:
  bool visit(llvm::BasicBlock& block);
  bool findLanes(llvm::BasicBlock& block);
  Shape shapeOfPhi(const llvm::PHINode& phi) const;
  Shape shapeOfInstruction(const llvm::Instruction& instruction) const;

  BlockOrder order_;
  unsigned width_;
  Seeds seeds_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> leaders_;
  llvm::DenseSet<const llvm::Loop*> divergentLoops_;
  llvm::DenseSet<const llvm::BasicBlock*> merges_;
};

} // namespace lanewise::compiler
