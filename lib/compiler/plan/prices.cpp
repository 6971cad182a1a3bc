#include "compiler/plan/prices.h"

#include "compiler/analysis/access.h"
#include "compiler/analysis/frequency.h"
#include "compiler/analysis/unbound_shapes.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/vectors.h"
#include "compiler/plan/measures.h"
#include "compiler/target/target.h"
#include "compiler/vectorize/stragglers.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Lanes that a loop may leave at different times are active for this share of it, or for the
/// second if it searches.
constexpr double activeShare = 0.6;
constexpr double searchingShare = 0.5;
/// A search is mostly shorter than other loops.
constexpr double tripsPerSearch = 6;
/// Of the branches on data that go the less usual way, the CPU fails to foresee this share.
constexpr double unforeseenShare = 0.4;
/// A call for each lane, with its arguments and results.
constexpr double serialCallCycles = 15;
constexpr double leadOfSerial = 1.25;
constexpr double shortestSerial = 60;
/// Fetching elements for lanes gets cheaper where a lane's are neighbours, and are transposed.
constexpr double mergedShare = 0.5;
/// Lanes this far apart each have their own cache lines and pages, which compete for the same sets.
constexpr uint64_t slabBytes = 512;
constexpr double slabFactor = 1.6;
/// The registers of lanes that a loop with a long chain gets, if the launch can fill them.
constexpr unsigned chainedRegisters = 4;

/// The loads that must wait for each other before that counts.
constexpr unsigned longChain = 4;

using Blocks = SmallVector<const BasicBlock*>;

/// Whether `loop` runs until it finds an element, which takes some work-items far longer than most.
bool searches(const Loop& loop) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    const auto* test = dyn_cast<CmpInst>(block->getTerminator()->getOperand(0));
    return test && loop.isLoopExiting(block) &&
           any_of(test->operand_values(), [&](const Value* side) {
             return isa<LoadInst>(side) && !loop.isLoopInvariant(side);
           });
  });
}

/// Whether scattered loads give each other their addresses, in a long chain. Only many work-items
/// at once can hide that latency.
bool chasesPointers(ArrayRef<const BasicBlock*> blocks, const ShapeAnalysis& shapes, bool repeats) {
  DenseMap<const Value*, unsigned> loadsBefore;
  for (unsigned iteration = 0; iteration < (repeats ? longChain : 1); ++iteration) {
    for (const BasicBlock* block : blocks) {
      for (const Instruction& instruction : *block) {
        unsigned loads = 0;
        for (const Value* operand : instruction.operands())
          loads = std::max(loads, loadsBefore.lookup(operand));
        loads += isa<LoadInst>(instruction) && isSparse(shapes, instruction) &&
                 !isPrivate(instruction.getOperand(0));
        if (loads == longChain)
          return true;
        loadsBefore[&instruction] = loads;
      }
    }
  }
  return false;
}

/// Whether `pointer` is an element of a table, at an index that neighbours load side by side.
bool hasLoadedIndex(const ShapeAnalysis& shapes, const Value& pointer) {
  using namespace PatternMatch;
  const auto* element = dyn_cast<GetElementPtrInst>(&pointer);
  Instruction* index = nullptr;
  return element && element->getNumIndices() == 1 &&
         shapes.shapeOf(element->getPointerOperand()).isUniform() &&
         match(element->getOperand(1), m_ZExtOrSExtOrSelf(m_Instruction(index))) &&
         isa<LoadInst>(index) && !isSparse(shapes, *index);
}

/// The headers of the loops that LLVM can vectorise, which it tries on a copy.
SmallPtrSet<const BasicBlock*, 8> vectorizedLoops(const KernelState& state, const LoopInfo& loops) {
  SmallPtrSet<const BasicBlock*, 8> headers;
  auto mayGain = [](const Loop* loop) {
    return loop->isInnermost() && any_of(loop->blocks(), [&](const BasicBlock* block) {
             return any_of(*block, [&](const Instruction& access) {
               return takesNextElement(access, *loop);
             });
           });
  };
  const SmallVector<Loop*, 4> all = loops.getLoopsInPreorder();
  if (none_of(all, mayGain) || state.function->getInstructionCount() >= hugeFunction)
    return headers;
  ValueToValueMapTy copies;
  Function* trial = CloneFunction(state.function, copies);
  state.optimizer.run(*trial, "loop-vectorize<interleave-forced-only>");
  // The original loop is then the remainder, and says so.
  const DominatorTree dominators(*trial);
  const LoopInfo trialLoops(dominators);
  for (const Loop* original : make_filter_range(all, mayGain)) {
    const Value* header = copies.lookup(original->getHeader());
    const Loop* loop = header ? trialLoops.getLoopFor(cast<BasicBlock>(header)) : nullptr;
    if (loop && getBooleanLoopAttribute(loop, "llvm.loop.isvectorized"))
      headers.insert(original->getHeader());
  }
  trial->eraseFromParent();
  return headers;
}

Type* typeMovedBy(const Instruction& instruction) {
  return isa<StoreInst, CmpInst>(instruction) ? instruction.getOperand(0)->getType()
                                              : instruction.getType();
}

bool isFree(const Instruction& instruction) {
  return isa<PHINode, GetElementPtrInst, BitCastInst, AddrSpaceCastInst, TruncInst, SExtInst,
             ZExtInst, FreezeInst, AllocaInst, ExtractValueInst, InsertValueInst, ReturnInst>(
             instruction) ||
         isQuery(calledPrimitive(&instruction));
}

bool divides(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1))) ||
         instruction.getOpcode() == Instruction::FDiv ||
         (call && call->getIntrinsicID() == Intrinsic::sqrt);
}

/// How often a block runs in one iteration of its loop, for one work-item and for a vector.
struct Share {
  double within = 0;
  double across = 0;
};

class Pricer {
public:
  Pricer(const KernelState& state, unsigned dimension)
      : state_(state), cycles_(state.target.costs().cycles),
        lanes_(state.target.wordsPerRegister()),
        extent_(state.extent()[dimension] != 0 ? state.extent()[dimension] : lanes_),
        shapes_(shapesAlong(*state.function, dimension, lanes_)), loops_(shapes_.order().loops()),
        vectorized_(vectorizedLoops(state, loops_)), refills_(hasStragglers(state, dimension)) {
    const Optimizer::Analyses analyses = state.optimizer.analyze(*state.function);
    for (const Loop* loop : analyses.loops.getLoopsInPreorder())
      if (const unsigned trips = analyses.evolution.getSmallConstantMaxTripCount(loop);
          trips != 0 &&
          (trips < tripsPerLoop || analyses.evolution.getSmallConstantTripCount(loop)))
        trips_[loop->getHeader()] = std::min<double>(trips, tripsPerLoop * tripsPerLoop);
    state.optimizer.forget();
    for (const BasicBlock* block : shapes_.order().blocks())
      ownBlocks_[loops_.getLoopFor(block)].push_back(block);
  }

  Prices run() {
    prices_.kernel = priceOfBody(nullptr, loops_.getTopLevelLoops());
    return std::move(prices_);
  }

private:
  double registersOf(Type* type) const {
    const uint64_t bits =
        type->isSized() ? state_.function->getDataLayout().getTypeSizeInBits(type).getFixedValue()
                        : 0;
    return 1.0 * std::max<uint64_t>(bits, 32 * elementCount(type)) / state_.target.vectorBits();
  }

  /// A call counts as the instructions of all that it reaches.
  double instructionsIn(const Instruction& instruction) {
    const Function* callee = definedCallee(instruction);
    if (!callee || callee->hasFnAttribute(Attribute::Cold))
      return 1;
    if (const auto known = callCosts_.find(callee); known != callCosts_.end())
      return known->second;
    double total = 0;
    for (const Instruction& inner : instructions(*callee))
      total += isFree(inner) ? 0 : instructionsIn(inner);
    return callCosts_[callee] = total;
  }

  double within(const Instruction& instruction) {
    Type* type = typeMovedBy(instruction);
    const double registers = std::ceil(registersOf(type));
    if (isa<LoadInst, StoreInst>(instruction))
      return cycles_.access * registers;
    if (divides(instruction))
      return cycles_.division * (instruction.isIntDivRem() ? elementCount(type) : registers);
    if (type->isFPOrFPVectorTy() || type->isVectorTy())
      return cycles_.vector * instructionsIn(instruction) *
             (definedCallee(instruction) ? 1 : registers);
    return cycles_.scalar * instructionsIn(instruction);
  }

  /// Whether `access` touches a new cache line in each iteration, which neighbours would share.
  bool walksDownColumn(const Instruction& access, const Loop* loop) const {
    constexpr uint64_t lineBytes = 64;
    const Value* pointer = getLoadStorePointerOperand(&access);
    return loop && pointer && pointer->getType()->getPointerAddressSpace() == GlobalSpace &&
           strideOf(shapes_, access) != 0 && !isSparse(shapes_, access) &&
           AbsoluteValue(advanceOf(pointer, *loop).value_or(lineBytes)) >= lineBytes;
  }

  double acrossAccess(const Instruction& access, AccessKind kind, const Loop* loop,
                      bool isMasked) const {
    if (kind == AccessKind::Serial)
      return cycles_.gathered;
    const double whole = cycles_.access * registersOf(typeMovedBy(access));
    // Private arrays are not laid out yet, and so may look strided.
    if (!isSparse(shapes_, access))
      return kind == AccessKind::Uniform ? cycles_.access / lanes_ : whole;
    const double elements = elementCount(typeMovedBy(access));
    const bool lanesLeave = loop && shapes_.isDivergent(loop);
    const double masking = (isMasked && isa<StoreInst>(access)) || lanesLeave ? 2 : 1;
    switch (kind) {
    case AccessKind::Strided:
    case AccessKind::UnknownStride: {
      const bool merges = !isMasked && (!loop || elements > 1 || takesNextElement(access, *loop));
      const bool isOnSlab = loop && extent_ >= lanes_ && strideOf(shapes_, access) >= slabBytes;
      return cycles_.strided * elements * masking * (merges ? mergedShare : 1) *
             (isOnSlab ? slabFactor : 1);
    }
    case AccessKind::Scattered:
      if (const Value* pointer = getLoadStorePointerOperand(&access);
          isPrivate(pointer) || (!isMasked && hasLoadedIndex(shapes_, *pointer)))
        return cycles_.strided * elements;
      return (cycles_.gathered + (elements - 1) * cycles_.strided * mergedShare) * masking;
    default:
      return 4 * whole;
    }
  }

  double across(const Instruction& instruction, const Loop* loop, bool isMasked) {
    if (const auto access = Access::of(instruction, shapes_, state_.target))
      return acrossAccess(instruction, access->kind, loop, isMasked);
    const Function* callee = definedCallee(instruction);
    if (isa<MemIntrinsic>(instruction) || (callee && !callee->doesNotAccessMemory()))
      return within(instruction) + cycles_.gathered * 2;
    if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction))
      return 0;
    if (!isVector(shapes_, &instruction))
      return within(instruction) / lanes_;
    const double registers =
        registersOf(callee ? instruction.getType()->getScalarType() : typeMovedBy(instruction));
    // Vectors of vectors soon run out of registers.
    const double spilling = elementCount(instruction.getType()) > 1 ? 1 + 0.2 * registers : 1;
    return spilling * registers *
           (divides(instruction) ? cycles_.division : cycles_.vector * instructionsIn(instruction));
  }

  /// Hands the share of `block` on to its successors. Loops count as if they never ended early.
  void spread(const BasicBlock& block, const Loop* loop) {
    const Share own = shares_.lookup(&block);
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    const bool splits = branch && branch->isConditional() && !(loop && loop->isLoopExiting(&block));
    for (const auto [index, next] : enumerate(successors(&block))) {
      if (loop && (next == loop->getHeader() || !loop->contains(next)))
        continue;
      double chance = splits ? chanceOf(branch->getCondition()) : 1;
      chance = splits && index != 0 ? 1 - chance : chance;
      const double anyLane =
          branchesOnData(shapes_, block) ? 1 - std::pow(1 - chance, lanes_) : chance;
      const Loop* inner = loops_.getLoopFor(next);
      SmallVector<BasicBlock*> targets{const_cast<BasicBlock*>(next)};
      if (inner != loop) {
        targets.clear();
        inner->getUniqueExitBlocks(targets);
      }
      for (const BasicBlock* target : targets) {
        shares_[target].within += own.within * chance / targets.size();
        shares_[target].across += own.across * anyLane;
      }
    }
  }

  /// One iteration of `loop`, or the whole kernel.
  Price priceOfBody(const Loop* loop, ArrayRef<Loop*> inner) {
    const Blocks& blocks = ownBlocks_.at(loop);
    Price price;
    bool hasBranched = false;
    shares_[blocks.front()] = {1, 1};
    for (const BasicBlock* block : blocks) {
      Share share = shares_.lookup(block);
      share.across = std::min({share.across, share.within * lanes_, 1.0});
      if (shapes_.leaderOf(block) == shapes_.leaderOf(blocks.front()))
        share.across = share.within;
      shares_[block] = share;
      spread(*block, loop);
      const bool isMasked =
          hasBranched && shapes_.leaderOf(block) != shapes_.leaderOf(blocks.front());
      if (branchesOnData(shapes_, *block) && !(loop && loop->isLoopExiting(block))) {
        hasBranched = true;
        const double chance = chanceOf(block->getTerminator()->getOperand(0));
        price.within +=
            share.within * cycles_.misprediction * unforeseenShare * std::min(chance, 1 - chance);
      }
      for (const Instruction& instruction : *block) {
        // Outside loops, what doesn't vary is done once for many work-items.
        if (isFree(instruction) || (!loop && !instruction.mayHaveSideEffects() && extent_ > 1 &&
                                    shapes_.shapeOf(&instruction).isUniform()))
          continue;
        price.within += share.within * (within(instruction) +
                                        (walksDownColumn(instruction, loop) ? cycles_.miss : 0));
        price.across += share.across * across(instruction, loop, isMasked);
      }
    }
    price.across *= std::max(1.0, 1.0 * lanes_ / extent_);
    if (loop && vectorized_.contains(loop->getHeader()))
      price.within /= lanes_ / 2.0;
    else if (inner.empty())
      waitForChains(loop, blocks, price);
    price.mixed = price.across;
    for (const Loop* each : inner) {
      const Price part = priceOfLoop(*each);
      const Share share = shares_.lookup(each->getLoopPreheader());
      price.within += share.within * part.within;
      price.across += share.across * part.across;
      price.mixed +=
          part.mixed == part.across ? share.across * part.mixed : share.within * part.mixed;
    }
    return price;
  }

  void waitForChains(const Loop* loop, const Blocks& blocks, Price& price) const {
    double chain =
        loop ? recurrenceCycles(blocks, state_.target.costs().latency,
                                [&](const PHINode& phi) { return !advanceOf(&phi, *loop); })
             : 0;
    if (chasesPointers(blocks, shapes_, loop != nullptr))
      chain = price.within + cycles_.chase * (loop ? 1 : longChain);
    // The CPU overlaps the end of one iteration, or work-item, with the start of the next.
    Blocks usual;
    copy_if(blocks, std::back_inserter(usual), [&](const BasicBlock* block) {
      return !rare_.contains(block) && shares_.lookup(block).within > 0.2;
    });
    const double length =
        sum_of(map_range(usual, [](const BasicBlock* block) { return block->size(); }));
    chain = std::max(chain, longestChain(usual, state_.target.costs().latency) * length /
                                (length + cycles_.window));
    price.within = std::max(price.within, chain);
    price.across = std::max(price.across, chain / std::min(extent_, chainedRegisters * lanes_));
  }

  Price priceOfLoop(const Loop& loop) {
    Price price = priceOfBody(&loop, loop.getSubLoops());
    const bool waits = any_of(ownBlocks_.at(&loop), [](const BasicBlock* block) {
      return any_of(*block, [](const Instruction& call) {
        return calledPrimitive(&call) == Primitive::Yield;
      });
    });
    const bool isEnteredByAll = shapes_.leaderOf(loop.getLoopPreheader())->isEntryBlock();
    const bool isSearch = shapes_.isDivergent(&loop) && searches(loop);
    double share = !shapes_.isDivergent(&loop) || refills_ ? 1
                   : isSearch                              ? searchingShare
                                                           : activeShare;
    double trips = trips_.lookup_or(loop.getHeader(), tripsPerLoop);
    if (waits) {
      // Lanes that all want one lock take turns, and each turn runs the whole vector.
      share = 1.0 / (isEnteredByAll ? lanes_ * lanes_ : lanes_);
      trips = isEnteredByAll ? trips : 1;
    } else if (isSearch) {
      trips = std::min(trips, tripsPerSearch);
    }
    price = {price.within * trips + (isSearch ? cycles_.misprediction : 0),
             price.across * trips / share, price.mixed * trips / share};
    if (const double serial = price.within + serialCallCycles;
        leadOfSerial * serial < price.mixed && serial > shortestSerial &&
        isSelfContained(loop.getBlocks()) &&
        (loop.isOutermost() || !isSelfContained(loop.getParentLoop()->getBlocks()))) {
      prices_.serialLoops.push_back(loop.getHeader());
      price.mixed = serial;
    }
    return price;
  }

  const KernelState& state_;
  const Costs::Cycles& cycles_;
  unsigned lanes_;
  unsigned extent_;
  ShapeAnalysis shapes_;
  const LoopInfo& loops_;
  SmallPtrSet<const BasicBlock*, 8> vectorized_;
  bool refills_;
  BlockSet rare_ = rareBlocks(*state_.function);
  DenseMap<const BasicBlock*, double> trips_;
  /// The blocks of each loop that are in no inner one.
  DenseMap<const Loop*, Blocks> ownBlocks_;
  DenseMap<const BasicBlock*, Share> shares_;
  DenseMap<const Function*, double> callCosts_;
  Prices prices_;
};

} // namespace

Prices estimatePrices(const KernelState& state, unsigned laneDimension) {
  return Pricer(state, laneDimension).run();
}

} // namespace lanewise::compiler
