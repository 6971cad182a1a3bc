// The order in which linearised code visits blocks.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace lanewise::compiler {

/// A topological order in which each loop, and the blocks that each block dominates within its
/// loop, lie together. Assumes the form that structureControlFlow() leaves.
class BlockOrder {
public:
  explicit BlockOrder(llvm::Function& function);

  llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_; }
  const llvm::LoopInfo& loops() const { return loops_; }
  unsigned indexOf(const llvm::BasicBlock* block) const { return nodes_.at(block).index; }

  /// The nearest dominator of `block` that is in no loop which `block` is outside of.
  llvm::BasicBlock* parentOf(const llvm::BasicBlock* block) const {
    return nodes_.at(block).parent;
  }
  /// Whether every work-item that runs the parent of `block` goes on to run `block`.
  bool rejoins(const llvm::BasicBlock* block) const { return nodes_.at(block).rejoins; }

  /// The outermost loop that an edge leaves, if any.
  llvm::Loop* exitedLoop(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const;

private:
  struct Node {
    llvm::BasicBlock* parent = nullptr;
    llvm::SmallVector<llvm::BasicBlock*, 2> children;
    unsigned index = 0;
    /// The last block that any edge from this block's subtree goes to.
    unsigned reach = 0;
    bool rejoins = false;
  };

  void findRejoins();

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::SmallVector<llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, Node> nodes_;
};

} // namespace lanewise::compiler
