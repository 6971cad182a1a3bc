// Cuts a chunk's code at its barriers and yields into regions.
//
// Assumes structured control flow, uniform within the chunk, and no alloca that outlives a barrier.
// Leaves one function for the start of the kernel and one for each cut, which runs from there to
// the next cut and returns that one's number. A value that is live across a cut is computed again
// if that is cheap, kept once if all chunks provably share it, and else kept in the chunk's state.
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"

#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/workgroup/extract_regions.h"
#include "compiler/workgroup/passes.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The most instructions to repeat in place of a store and a load.
constexpr unsigned recomputeBudget = 16;

class BarrierSplitter {
public:
  explicit BarrierSplitter(KernelState& state)
      : state_(state), function_(*state.function), chunk_(ChunkParameters::of(function_)),
        builder_(function_.getContext()) {}

  void run() {
    cutAt(Primitive::Yield);
    state_.regions.lastYield = resumes_.size();
    cutAt(Primitive::Barrier);
    state_.regions.inStep = state_.regions.lastYield == 0;
    if (state_.regions.inStep)
      findSharedValues();
    carryLiveValues();
    SmallVector<BasicBlock*> starts{&function_.getEntryBlock()};
    append_range(starts, resumes_);
    for (Function* region : extractRegions(starts, saves_, state_.optimizer))
      state_.regions.list.push_back({region});
    function_.eraseFromParent();
    state_.function = nullptr;
  }

private:
  struct Slot {
    bool shared;
    uint64_t offset;
    Align alignment;
  };

  /// A value that is live across a cut.
  struct Carried {
    Instruction* value;
    /// Those outside its block, and the stores that save it.
    SmallVector<Use*> uses;
    /// What stands for it at the start of a region.
    SmallVector<std::pair<BasicBlock*, Value*>> copies;

    SmallVector<BasicBlock*> blocks() const {
      return map_to_vector(uses, [](const Use* use) { return blockOfUse(*use); });
    }
  };

  void cutAt(Primitive primitive) {
    const SmallVector<CallInst*> calls = callsTo(function_, primitive);
    resumes_.resize(resumes_.size() + calls.size());
    uint32_t number = resumes_.size();
    // Splitting a block moves all that follows the cut, so start at the end.
    for (CallInst* call : reverse(calls)) {
      resumes_[number - 1] = call->getParent()->splitBasicBlock(call);
      resumeSet_.insert(resumes_[--number]);
      call->eraseFromParent();
    }
  }

  /// The vectoriser's analysis again, with chunks in the place of lanes.
  static ShapeAnalysis shapesAcrossChunks(Function& function) {
    return {function, 2,
            [chunk = ChunkParameters::of(function)](const Value* value) -> std::optional<Shape> {
              const auto* instruction = dyn_cast<Instruction>(value);
              const bool differs =
                  instruction
                      ? instruction->mayReadFromMemory() && !isInvariantLoad(*instruction)
                      : value == chunk.state || value == chunk.count ||
                            is_contained(chunk.local, value) || is_contained(chunk.global, value);
              return differs ? std::optional(Shape::varying()) : std::nullopt;
            }};
  }

  /// Takes the values that chunks share from `function`, which is ours or a copy of it, if all of
  /// its chunks reach the same barriers.
  bool shareIfInStep(Function& function, function_ref<Value*(Value*)> counterpart) {
    const ShapeAnalysis shapes = shapesAcrossChunks(function);
    if (!all_of(resumes_, [&](BasicBlock* resume) {
          return shapes.leaderOf(cast<BasicBlock>(counterpart(resume->getSinglePredecessor())))
              ->isEntryBlock();
        }))
      return false;
    for (Instruction& instruction : instructions(function_))
      if (const Value* value = counterpart(&instruction);
          value && shapes.shapeOf(value).isUniform())
        shared_.insert(&instruction);
    return true;
  }

  void findSharedValues() {
    state_.regions.inStep = shareIfInStep(function_, std::identity());
    if (state_.regions.inStep)
      return;
    // Chunks that have left for good, as after a failed bounds check, don't count.
    ValueToValueMapTy copies;
    KernelState trial{state_.target, state_.optimizer, CloneFunction(&function_, copies)};
    df_iterator_default_set<BasicBlock*> beforeBarrier;
    for (BasicBlock* resume : resumes_)
      for ([[maybe_unused]] BasicBlock* block :
           inverse_depth_first_ext(resume->getSinglePredecessor(), beforeBarrier)) {
      }
    for (BranchInst* branch : instructionsOf<BranchInst>(function_)) {
      if (branch->isUnconditional())
        continue;
      const bool stays = beforeBarrier.contains(branch->getSuccessor(0));
      if (stays != beforeBarrier.contains(branch->getSuccessor(1)))
        cast<BranchInst>(copies[branch])->setCondition(builder_.getInt1(stays));
    }
    structureControlFlow(trial);
    shareIfInStep(*trial.function, [&](Value* value) -> Value* { return copies.lookup(value); });
    trial.function->eraseFromParent();
  }

  static bool isInvariantLoad(const Instruction& instruction) {
    return instruction.hasMetadata(LLVMContext::MD_invariant_load);
  }

  /// The blocks after a cut from which `blocks` can be reached without passing the definition of
  /// `value`: all of them, or only the nearest.
  SmallVector<BasicBlock*> resumesBefore(SmallVector<BasicBlock*> blocks, Instruction& value,
                                         bool nearest) const {
    SmallVector<BasicBlock*> found;
    SmallPtrSet<BasicBlock*, 16> seen{value.getParent()};
    while (!blocks.empty()) {
      BasicBlock* block = blocks.pop_back_val();
      if (!seen.insert(block).second)
        continue;
      if (resumeSet_.contains(block))
        found.push_back(block);
      if (!nearest || !resumeSet_.contains(block))
        append_range(blocks, predecessors(block));
    }
    return found;
  }

  /// The blocks that end in the first cut on a way from `value`, where that is live.
  SmallVector<BasicBlock*> cutsAfter(Instruction& value, ArrayRef<BasicBlock*> live) const {
    SmallVector<BasicBlock*> found;
    SetVector<BasicBlock*> reached(from_range, ArrayRef(value.getParent()));
    for (size_t next = 0; next < reached.size(); ++next) {
      BasicBlock* after = reached[next]->getSingleSuccessor();
      if (!resumeSet_.contains(after))
        reached.insert_range(successors(reached[next]));
      else if (is_contained(live, after))
        found.push_back(reached[next]);
    }
    return found;
  }

  static BasicBlock* blockOfUse(const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    return isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
  }

  /// Adds to `steps` what it takes to compute `value` from the parameters, operands first.
  static bool findRecipe(Value* value, SetVector<Instruction*>& steps, unsigned depth = 0) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || steps.contains(instruction))
      return true;
    const bool repeatable =
        isInvariantLoad(*instruction) ||
        (!instruction->mayReadFromMemory() && !isa<PHINode, FreezeInst>(instruction) &&
         isSafeToSpeculativelyExecute(instruction) &&
         instruction->getOpcode() != Instruction::FDiv);
    if (!repeatable || depth == recomputeBudget ||
        !all_of(instruction->operand_values(),
                [&](Value* operand) { return findRecipe(operand, steps, depth + 1); }))
      return false;
    steps.insert(instruction);
    return steps.size() <= recomputeBudget;
  }

  Value* recompute(ArrayRef<Instruction*> steps) {
    ValueToValueMapTy copies;
    for (Instruction* step : steps) {
      Instruction* copy = builder_.Insert(step->clone());
      RemapInstruction(copy, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
      copies[step] = copy;
    }
    return copies[steps.back()];
  }

  Slot allocate(const Instruction& value) {
    const DataLayout& dataLayout = function_.getDataLayout();
    const Align alignment = std::min(dataLayout.getPrefTypeAlign(value.getType()), Align(64));
    const bool shared = shared_.contains(&value);
    Layout& layout = shared ? state_.regions.shared : state_.chunk;
    return {shared, layout.add(dataLayout.getTypeAllocSize(value.getType()), alignment), alignment};
  }

  /// Saves each value at the first cuts after it, and defines it anew where a region needs it.
  void carryLiveValues() {
    std::vector<Carried> all;
    for (Instruction* value : instructionsOf<Instruction>(function_)) {
      Carried carried{value};
      for (Use& use : value->uses())
        if (blockOfUse(use) != value->getParent())
          carried.uses.push_back(&use);
      if (!resumesBefore(carried.blocks(), *value, /*nearest=*/true).empty())
        all.push_back(std::move(carried));
    }
    // Recipes are read from the original operands, so these change last.
    for (Carried& carried : all)
      defineAnew(carried);
    for (const Carried& carried : all) {
      SSAUpdater updater;
      updater.Initialize(carried.value->getType(), carried.value->getName());
      updater.AddAvailableValue(carried.value->getParent(), carried.value);
      for (const auto& [block, copy] : carried.copies)
        updater.AddAvailableValue(block, copy);
      for (Use* use : carried.uses)
        use->set(updater.GetValueAtEndOfBlock(blockOfUse(*use)));
    }
  }

  void defineAnew(Carried& carried) {
    Instruction& value = *carried.value;
    SetVector<Instruction*> recipe;
    std::optional<Slot> slot;
    if (!findRecipe(&value, recipe)) {
      slot = allocate(value);
      for (BasicBlock* cut :
           cutsAfter(value, resumesBefore(carried.blocks(), value, /*nearest=*/false)))
        carried.uses.push_back(&save(*slot, value, *cut)->getOperandUse(0));
    }
    for (BasicBlock* resume : resumesBefore(carried.blocks(), value, /*nearest=*/true)) {
      builder_.SetInsertPoint(resume->begin());
      carried.copies.emplace_back(resume, slot ? restore(*slot, value.getType())
                                               : recompute(recipe.getArrayRef()));
    }
  }

  Value* restore(const Slot& slot, Type* type) {
    return builder_.CreateAlignedLoad(
        type,
        builder_.CreatePtrAdd(slot.shared ? chunk_.sharedIn : chunk_.state,
                              builder_.getInt64(slot.offset)),
        slot.alignment, "restored");
  }

  StoreInst* save(const Slot& slot, Instruction& value, BasicBlock& beforeCut) {
    builder_.SetInsertPoint(beforeCut.getTerminator());
    StoreInst* store = builder_.CreateAlignedStore(
        &value,
        builder_.CreatePtrAdd(slot.shared ? chunk_.sharedOut : chunk_.state,
                              builder_.getInt64(slot.offset)),
        slot.alignment);
    saves_.insert(store);
    return store;
  }

  KernelState& state_;
  Function& function_;
  ChunkParameters chunk_;
  IRBuilder<> builder_;
  /// The block that follows each cut.
  SmallVector<BasicBlock*> resumes_;
  DenseSet<const BasicBlock*> resumeSet_;
  DenseSet<const Instruction*> shared_;
  DenseSet<const Instruction*> saves_;
};

} // namespace

void splitAtBarriers(KernelState& state) {
  BarrierSplitter(state).run();
}

} // namespace lanewise::compiler
