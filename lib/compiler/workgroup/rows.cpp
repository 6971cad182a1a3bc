// Runs several rows of vectors at once: unroll-and-jam of the loop over the row dimension.
//
// What doesn't depend on the row is done once for all of them, such as the loads of the right-hand
// matrix in a product, and the rest gives the CPU independent chains of work. Assumes vector code.
// Leaves each function running form.rows rows, whose states follow each other, or else sets
// form.rows to 1. Rows must take the same way at every branch: a speculative form gives up if they
// don't, and a region in which they might not runs them one after the other.
#include "compiler/analysis/effects.h"
#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/workgroup/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// `start` and all that is computed from it.
SetVector<Value*> dependents(SetVector<Value*> start) {
  for (size_t next = 0; next < start.size(); ++next)
    start.insert_range(start[next]->users());
  return start;
}

class RowInterleaver {
public:
  RowInterleaver(const KernelState& state, Function& function)
      : state_(state), function_(function), chunk_(ChunkParameters::of(function)) {
    const unsigned dimension = state.form.rowDimension;
    SetVector<Value*> sources(
        from_range, ArrayRef{chunk_.local[dimension], chunk_.global[dimension], chunk_.state});
    for (Instruction& instruction : instructions(function))
      if (isa<AllocaInst>(instruction) ||
          (instruction.mayWriteToMemory() && !isa<StoreInst>(instruction)))
        sources.insert(&instruction);
    perRow_ = dependents(std::move(sources));
    for (BranchInst* branch : instructionsOf<BranchInst>(function))
      if (perRow_.remove(branch))
        branches_.push_back(branch);
  }

  bool hasBranchesPerRow() const { return !branches_.empty() || hasOtherExitsPerRow(); }

  /// Whether the branches only test ids, as guards do, and come before any effect.
  bool canSpeculateBranches() const {
    const ShapeAnalysis shapes(function_, 1);
    const DenseSet<const Instruction*> late = instructionsAfterEffects(shapes);
    SetVector<Value*> data;
    for (Value* value : perRow_)
      if (auto* instruction = dyn_cast<Instruction>(value);
          instruction && (instruction->mayReadFromMemory() || value->getType()->isVectorTy()))
        data.insert(value);
    data = dependents(std::move(data));
    return !hasOtherExitsPerRow() && none_of(branches_, [&](BranchInst* branch) {
      return late.contains(branch) || data.contains(branch);
    });
  }

  void run() {
    const unsigned rows = state_.form.rows;
    SmallVector<DenseMap<Value*, Value*>> copies(rows - 1);
    IRBuilder<> builder(&function_.getEntryBlock(), function_.getEntryBlock().begin());
    for (auto [index, row] : enumerate(copies))
      for (const auto [first, own] :
           zip(chunk_.list(), chunk_.forRow(builder, state_, builder.getInt64(index + 1)).list()))
        row[first] = own;
    for (Value* value : make_filter_range(perRow_, IsaPred<Instruction>)) {
      for (auto& row : reverse(copies)) {
        Instruction* copy = cast<Instruction>(value)->clone();
        copy->insertAfter(cast<Instruction>(value));
        row[value] = copy;
      }
    }
    for (auto& row : copies)
      for (Value* value : make_filter_range(perRow_, IsaPred<Instruction>))
        for (Use& operand : cast<Instruction>(row.at(value))->operands())
          operand.set(row.lookup_or(operand.get(), operand.get()));
    for (BranchInst* branch : branches_)
      requireAgreement(*branch, copies);
  }

private:
  bool hasOtherExitsPerRow() const {
    return any_of(function_,
                  [&](BasicBlock& block) { return perRow_.contains(block.getTerminator()); });
  }

  void requireAgreement(BranchInst& branch, ArrayRef<DenseMap<Value*, Value*>> copies) {
    IRBuilder<> builder(&branch);
    Value* differs = builder.getFalse();
    for (const auto& row : copies)
      differs = builder.CreateOr(
          builder.CreateXor(branch.getCondition(), row.at(branch.getCondition())), differs);
    Instruction* end =
        SplitBlockAndInsertIfThen(differs, &branch, /*Unreachable=*/true,
                                  MDBuilder(branch.getContext()).createUnlikelyBranchWeights());
    ReplaceInstWithInst(end, ReturnInst::Create(branch.getContext(), builder.getFalse()));
  }

  const KernelState& state_;
  Function& function_;
  ChunkParameters chunk_;
  SetVector<Value*> perRow_;
  SmallVector<BranchInst*> branches_;
};

} // namespace

void interleaveRows(KernelState& state) {
  if (state.form.rows == 1)
    return;
  bool gained = false;
  if (state.function) {
    structureControlFlow(state);
    RowInterleaver interleaver(state, *state.function);
    gained = interleaver.canSpeculateBranches();
    if (gained)
      interleaver.run();
  } else if (state.regions.inStep) {
    for (Regions::Region& region : state.regions.list) {
      RowInterleaver interleaver(state, *region.function);
      region.runsAllRows = !interleaver.hasBranchesPerRow();
      if (region.runsAllRows)
        interleaver.run();
      gained |= region.runsAllRows;
    }
  }
  if (!gained)
    state.form.rows = 1;
}

} // namespace lanewise::compiler
