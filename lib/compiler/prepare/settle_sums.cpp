// Shortens the chain of additions in a loop that sums a work-item's own data, as a dot product
// does.
//
// Other work-items may not be there to fill the time that each addition waits for the one before.
// What changes here changes bits, so it goes by the kernel alone, and comes before the forms part.
// Assumes a chunk with structured control flow, and keeps it.
// - Where the program lets sums be reordered, leaves a fixed number of partial sums, in a vector.
// - Otherwise leaves a product out of the chain, since an addition is quicker than a multiply-add.
#include "compiler/analysis/access.h"
#include "compiler/analysis/unbound_shapes.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/ir/vectors.h"
#include "compiler/prepare/passes.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Four of AVX2's registers. It is no property of the target, since results depend on it.
constexpr unsigned partialSumBits = 1024;
/// More sums than this keep the arithmetic units busy, so a second instruction would cost time.
constexpr unsigned mostUnfusedSums = 2;

struct Sums {
  unsigned count = 0;
  unsigned bits = 32;
  /// There is a sum, all of them may be reordered, and the loop carries no other real.
  bool areReorderable = false;
  SmallVector<Instruction*> links;
};

/// Whether `user` adds something to `sum`.
bool addsTo(const Instruction& user, const Value& sum) {
  if (count(user.operand_values(), &sum) != 1)
    return false;
  if (hasMark(user, Mark::Contracted))
    return isa<IntrinsicInst>(user) && user.getNumOperands() > 3 && user.getOperand(2) == &sum;
  return user.getOpcode() == Instruction::FAdd ||
         (user.getOpcode() == Instruction::FSub && user.getOperand(0) == &sum);
}

/// The additions that lead from `phi` back to it. Empty if the loop does anything else with it.
SmallVector<Instruction*> chainOf(PHINode& phi, const Loop& loop) {
  SmallVector<Instruction*> links;
  for (Instruction* sum = &phi;;) {
    auto* user = find_singleton<Instruction>(sum->users(), [&](User* each, bool) {
      return loop.contains(cast<Instruction>(each)) ? cast<Instruction>(each) : nullptr;
    });
    if (!user)
      return {};
    if (user == &phi)
      return links;
    if (!addsTo(*user, *sum))
      return {};
    sum = links.emplace_back(user);
  }
}

Sums sumsOf(const Loop& loop) {
  Sums sums;
  bool areAllFree = true;
  for (PHINode& phi : loop.getHeader()->phis()) {
    if (!phi.getType()->isFPOrFPVectorTy())
      continue;
    const SmallVector<Instruction*> links = chainOf(phi, loop);
    ++sums.count;
    sums.bits = std::max(sums.bits, phi.getType()->getScalarSizeInBits());
    areAllFree &= !links.empty() && all_of(links, [](const Instruction* link) {
      return hasMark(*link, Mark::Reorderable);
    });
    append_range(sums.links, links);
  }
  sums.areReorderable = areAllFree && sums.count != 0 && sums.count <= mostUnfusedSums;
  return sums;
}

/// Whether neighbours along no dimension share a vector of what `loop` loads, and
/// along some they load different data. Lanes then gain little.
bool readsOwnData(const Loop& loop, ArrayRef<ShapeAnalysis> dimensions) {
  bool reads = false;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& load : make_filter_range(*block, IsaPred<LoadInst>)) {
      reads |= dimensions.empty();
      for (const ShapeAnalysis& shapes : dimensions) {
        if (isSparse(shapes, load))
          reads = true;
        else if (!shapes.shapeOf(load.getOperand(0)).isUniform())
          return false;
      }
    }
  }
  return reads;
}

/// Whether `loop` is one block of arithmetic on scalars that it loads one after the other.
bool onlyWalksRows(const Loop& loop) {
  return loop.getNumBlocks() == 1 && all_of(*loop.getHeader(), [&](const Instruction& instruction) {
           if (isa<LoadInst>(instruction))
             return takesNextElement(instruction, loop);
           return !instruction.mayReadOrWriteMemory() &&
                  (!isa<PHINode>(instruction) || instruction.getType()->isFloatingPointTy() ||
                   advanceOf(&instruction, loop));
         });
}

void unfuse(Instruction& fused) {
  IRBuilder<> builder(&fused);
  builder.setFastMathFlags(fused.getFastMathFlags());
  replaceAndErase(fused,
                  builder.CreateFAdd(fused.getOperand(2),
                                     builder.CreateFMul(fused.getOperand(0), fused.getOperand(1))));
}

/// In a tree, so that the order doesn't depend on the back end.
void addUpPartialSums(Function& function) {
  for (IntrinsicInst* call : instructionsOf<IntrinsicInst>(function)) {
    if (call->getIntrinsicID() != Intrinsic::vector_reduce_fadd)
      continue;
    IRBuilder<> builder(call);
    Value* sums = call->getArgOperand(1);
    for (unsigned half = elementCount(sums->getType()) / 2; half != 0; half /= 2) {
      Value* low = builder.CreateShuffleVector(sums, createSequentialMask(0, half, 0));
      sums = builder.CreateFAdd(
          low, builder.CreateShuffleVector(sums, createSequentialMask(half, half, 0)));
    }
    replaceAndErase(*call, builder.CreateFAdd(call->getArgOperand(0),
                                              builder.CreateExtractElement(sums, uint64_t{0})));
  }
}

} // namespace

void settleSums(KernelState& state) {
  Function& function = *state.function;
  if (none_of(instructions(function), [](const Instruction& instruction) {
        return isa<PHINode>(instruction) && instruction.getType()->isFloatingPointTy();
      }))
    return;
  std::vector<ShapeAnalysis> dimensions;
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    if (readsId(function, dimension))
      dimensions.push_back(shapesAlong(function, dimension, 8));
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  bool splits = false;
  SmallVector<Instruction*> chains;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !readsOwnData(*loop, dimensions))
      continue;
    const Sums sums = sumsOf(*loop);
    const bool maySplit = sums.areReorderable && onlyWalksRows(*loop);
    if (maySplit) {
      addStringMetadataToLoop(loop, "llvm.loop.vectorize.enable", 1);
      addStringMetadataToLoop(loop, "llvm.loop.vectorize.width", partialSumBits / sums.bits);
      addStringMetadataToLoop(loop, "llvm.loop.interleave.count", 1);
    }
    splits |= maySplit;
    if (maySplit || sums.count <= mostUnfusedSums)
      append_range(chains, sums.links);
  }
  for (Instruction* link : chains)
    if (hasMark(*link, Mark::Contracted))
      unfuse(*link);
  if (!splits)
    return;
  state.optimizer.run(function, "loop-vectorize<vectorize-forced-only;interleave-forced-only>");
  addUpPartialSums(function);
  dropVectorHints(function);
  state.optimizer.run(function, "instcombine<no-verify-fixpoint>,simplifycfg");
  structureControlFlow(state);
}

} // namespace lanewise::compiler
