#include "compiler/analysis/block_order.h"

#include <llvm/ADT/PostOrderIterator.h>

using namespace llvm;

namespace lanewise::compiler {

BlockOrder::BlockOrder(Function& function) : dominators_(function), loops_(dominators_) {
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    if (block->isEntryBlock())
      continue;
    BasicBlock* parent = dominators_.getNode(block)->getIDom()->getBlock();
    if (const Loop* left = exitedLoop(parent, block))
      parent = left->getLoopPreheader();
    nodes_[block].parent = parent;
    nodes_[parent].children.push_back(block);
  }
  SmallVector<BasicBlock*> pending{&function.getEntryBlock()};
  while (!pending.empty()) {
    Node& node = nodes_[pending.back()];
    node.index = blocks_.size();
    blocks_.push_back(pending.pop_back_val());
    append_range(pending, reverse(node.children));
  }
  findRejoins();
}

Loop* BlockOrder::exitedLoop(const BasicBlock* from, const BasicBlock* to) const {
  Loop* outermost = nullptr;
  for (Loop* loop = loops_.getLoopFor(from); loop && !loop->contains(to);
       loop = loop->getParentLoop())
    outermost = loop;
  return outermost;
}

// A block rejoins its parent if no edge from the blocks between the two jumps over it.
void BlockOrder::findRejoins() {
  for (const BasicBlock* block : reverse(blocks_)) {
    unsigned reach = succ_empty(block) ? blocks_.size() : 0;
    for (const BasicBlock* successor : successors(block))
      reach = std::max(reach, indexOf(successor));
    for (const BasicBlock* child : nodes_[block].children) {
      Node& node = nodes_[child];
      node.rejoins = reach <= node.index;
      reach = std::max(reach, node.reach);
    }
    nodes_[block].reach = reach;
  }
}

} // namespace lanewise::compiler
