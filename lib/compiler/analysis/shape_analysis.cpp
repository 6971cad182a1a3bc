#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/marks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::compiler {

// Starts from the best case and only ever makes shapes worse, until they agree with each other.
ShapeAnalysis::ShapeAnalysis(Function& function, unsigned width, Seeds seeds)
    : order_(function), width_(width), seeds_(std::move(seeds)) {
  const Shape usual =
      hasMark(function, FunctionMark::VaryingArguments) ? Shape::varying() : Shape::uniform();
  for (const Argument& argument : function.args())
    shapes_[&argument] = (seeds_ ? seeds_(&argument) : std::nullopt).value_or(usual);
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock* block : order_.blocks())
      changed |= visit(*block);
    changed &= !order_.loops().empty();
  }
}

Shape ShapeAnalysis::shapeOf(const Value* value) const {
  return shapes_.lookup_or(value, Shape::uniform());
}

Guard ShapeAnalysis::guardOf(const Instruction& instruction) const {
  return transfer(instruction, width_, [this](const Value* value) { return shapeOf(value); }).guard;
}

bool ShapeAnalysis::splitsLanes(const BasicBlock* block) const {
  const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
  return branch && branch->isConditional() && !shapeOf(branch->getCondition()).isUniform();
}

bool ShapeAnalysis::visit(BasicBlock& block) {
  bool changed = findLanes(block);
  for (const Instruction& instruction : block) {
    if (instruction.isTerminator())
      break;
    Shape shape = shapeOfInstruction(instruction);
    Shape& known = shapes_[&instruction];
    if (!isa<PHINode>(instruction) && known.kind == Shape::Affine && shape.kind == Shape::Affine)
      shape.guessed |= known.guessed;
    else
      shape = Shape::either(known, shape);
    changed |= shape != known;
    known = shape;
  }

  for (const BasicBlock* successor : successors(&block))
    for (const Loop* loop = order_.loops().getLoopFor(&block); loop && !loop->contains(successor);
         loop = loop->getParentLoop())
      if (splitsLanes(&block) || leaderOf(&block) != leaderOf(loop->getHeader()))
        changed |= divergentLoops_.insert(loop).second;
  return changed;
}

bool ShapeAnalysis::findLanes(BasicBlock& block) {
  const BasicBlock* leader = &block;
  if (order_.loops().isLoopHeader(&block)) {
    if (!isDivergent(order_.loops().getLoopFor(&block)))
      leader = leaderOf(order_.parentOf(&block));
  } else if (!block.isEntryBlock()) {
    const BasicBlock* common = leaderOf(*pred_begin(&block));
    bool whole = true;
    for (const BasicBlock* from : predecessors(&block)) {
      const Loop* left = order_.exitedLoop(from, &block);
      const bool together = !splitsLanes(from) && leaderOf(from) == common &&
                            (!left || leaderOf(left->getHeader()) == common);
      if (!together && (left || !block.getSinglePredecessor()))
        merges_.insert(&block);
      whole &= together && !(left && isDivergent(left));
    }
    if (order_.rejoins(&block))
      leader = leaderOf(order_.parentOf(&block));
    else if (whole && !mergesLanes(&block))
      leader = common;
  }
  return std::exchange(leaders_[&block], leader) != leader;
}

Shape ShapeAnalysis::shapeOfPhi(const PHINode& phi) const {
  if (mergesLanes(phi.getParent()))
    return Shape::varying();
  Shape shape;
  for (const Value* incoming : phi.incoming_values())
    if (!isa<UndefValue>(incoming) && (!isa<Instruction>(incoming) || shapes_.contains(incoming)))
      shape = Shape::either(shape, shapeOf(incoming));
  if (shape.kind == Shape::Unknown)
    return Shape::uniform();
  // A guess would keep the real vector alive beside it, all the way round a loop.
  return shape.guessed ? Shape::varying() : shape;
}

Shape ShapeAnalysis::shapeOfInstruction(const Instruction& instruction) const {
  if (const std::optional<Shape> seed = seeds_ ? seeds_(&instruction) : std::nullopt)
    return *seed;
  if (const auto* phi = dyn_cast<PHINode>(&instruction))
    return shapeOfPhi(*phi);
  Transfer result =
      transfer(instruction, width_, [this](const Value* value) { return shapeOf(value); });
  if (result.guard != Guard::None && !hasMark(instruction, Mark::Speculated))
    result.shape.guessed = true;
  return result.shape;
}

} // namespace lanewise::compiler
