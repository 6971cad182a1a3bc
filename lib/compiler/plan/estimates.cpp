#include "compiler/plan/estimates.h"

#include "compiler/analysis/access.h"
#include "compiler/analysis/frequency.h"
#include "compiler/analysis/unbound_shapes.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/vectors.h"
#include "compiler/plan/measures.h"
#include "compiler/target/target.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// A mask takes as much room as a float, and so do the small integers that arithmetic promotes.
unsigned bitsOf(const Instruction& instruction) {
  return std::max<uint64_t>(instruction.getDataLayout().getTypeSizeInBits(instruction.getType()),
                            32);
}

/// The vector instructions that `access` takes.
double priceOf(const Instruction& access, AccessKind kind, const ShapeAnalysis& shapes,
               const Costs::Vector& costs) {
  // Private arrays are not laid out yet, and so may look strided.
  if (!isSparse(shapes, access))
    return costs.access;
  switch (kind) {
  case AccessKind::Uniform:
  case AccessKind::Contiguous:
    return costs.access;
  case AccessKind::Reversed:
  case AccessKind::Butterfly:
    return costs.access + costs.permute;
  case AccessKind::Gapped:
  case AccessKind::Table:
    return 3 * (costs.access + costs.permute);
  case AccessKind::UnknownStride:
  case AccessKind::Strided:
  case AccessKind::Scattered:
  case AccessKind::Serial:
    return costs.laneAccess * shapes.width();
  }
  llvm_unreachable("no such kind");
}

/// A guess at a uniform factor, such as the length of a row or the size of a plane.
double likelySize(const Value& factor, unsigned depth = 0) {
  constexpr double side = 100;
  if (const auto* known = dyn_cast<ConstantInt>(&factor))
    return known->getValue().abs().roundToDouble();
  const auto* product = dyn_cast<Instruction>(&factor);
  if (product && depth < 4 && isa<CastInst>(product))
    return likelySize(*product->getOperand(0), depth + 1);
  if (product && depth < 4 && product->getOpcode() == Instruction::Mul)
    return likelySize(*product->getOperand(0), depth + 1) *
           likelySize(*product->getOperand(1), depth + 1);
  return side;
}

/// Whether `instruction` cuts the ids into runs that may be too short for most chunks to fit in
/// one.
bool cutsIds(const ShapeAnalysis& shapes, const Instruction& instruction) {
  if (!isa<BinaryOperator>(instruction) || shapes.guardOf(instruction) == Guard::None)
    return false;
  if (const auto* length = dyn_cast<ConstantInt>(instruction.getOperand(1)))
    return instruction.isIntDivRem() && length->getValue().ult(128);
  return instruction.getOpcode() != Instruction::Xor && instruction.getOpcode() != Instruction::Or;
}

/// In order. Null stands for the whole function.
SmallVector<const BasicBlock*> blocksOf(const Loop* loop, const ShapeAnalysis& shapes) {
  SmallVector<const BasicBlock*> blocks;
  copy_if(shapes.order().blocks(), std::back_inserter(blocks),
          [&](const BasicBlock* block) { return !loop || loop->contains(block); });
  return blocks;
}

/// The blocks of the innermost loop with the most vector work, or all blocks.
SmallVector<const BasicBlock*> hottestBlocks(const ShapeAnalysis& shapes) {
  const LoopInfo& loops = shapes.order().loops();
  DenseMap<const Loop*, double> work;
  const Loop* hottest = nullptr;
  const BlockSet rare = rareBlocks(*shapes.order().blocks().front()->getParent());
  for (const BasicBlock* block : shapes.order().blocks()) {
    if (rare.contains(block))
      continue;
    const Loop* loop = loops.getLoopFor(block);
    work[loop] += estimatedFrequency(loops, *block) *
                  (shapes.splitsLanes(block) + count_if(*block, [&](const Instruction& value) {
                     return isVector(shapes, &value);
                   }));
    if (work.lookup(loop) > work.lookup(hottest))
      hottest = loop;
  }
  SmallVector<const BasicBlock*> blocks = blocksOf(hottest, shapes);
  erase_if(blocks, [&](const BasicBlock* block) { return rare.contains(block); });
  return blocks;
}

bool computes(const ShapeAnalysis& shapes, const Instruction& instruction) {
  return isVector(shapes, &instruction) &&
         !isa<GetElementPtrInst, ExtractElementInst, InsertElementInst>(instruction);
}

double cyclesPerBit(ArrayRef<const BasicBlock*> loop, const ShapeAnalysis& shapes,
                    const Target& target) {
  uint64_t bits = 0;
  for (const BasicBlock* block : loop)
    for (const Instruction& instruction : *block)
      bits += computes(shapes, instruction) ? bitsOf(instruction) : 0;
  return 1.0 *
         recurrenceCycles(loop, target.costs().latency,
                          [&](const PHINode& phi) { return isVector(shapes, &phi); }) /
         std::max<uint64_t>(bits, 1);
}

/// Whether `access` is far apart in `lanes`, and neighbours in `rows`.
bool isTransposed(const Instruction& access, const ShapeAnalysis& lanes,
                  const ShapeAnalysis& rows) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  return pointer && lanes.shapeOf(pointer).kind == Shape::Affine && isSparse(lanes, access) &&
         !isSparse(rows, access) && rows.shapeOf(pointer).stride != 0;
}

/// The most bits that are live at once, if the blocks ran one after the other.
unsigned peakLiveBits(ArrayRef<const BasicBlock*> blocks, const ShapeAnalysis& shapes) {
  DenseSet<const Instruction*> live;
  unsigned bits = 0;
  unsigned peak = 0;
  for (const BasicBlock* block : reverse(blocks)) {
    for (const Instruction& instruction : reverse(*block)) {
      if (live.erase(&instruction))
        bits -= bitsOf(instruction);
      if (isa<PHINode>(instruction))
        continue;
      for (const Value* operand : instruction.operands())
        if (const auto* source = dyn_cast<Instruction>(operand);
            source && isVector(shapes, source) && live.insert(source).second)
          bits += bitsOf(*source);
      peak = std::max(peak, bits);
    }
  }
  return peak;
}

} // namespace

double costAlong(const Target& target, Function& function, unsigned dimension, unsigned width) {
  const ShapeAnalysis shapes = shapesAlong(function, dimension, width);
  double total = 0;
  for (const Instruction& instruction : instructions(function)) {
    const Costs::Vector& costs = target.costs().vector;
    const std::optional<Access> access = Access::of(instruction, shapes, target);
    const double cost =
        access ? priceOf(instruction, access->kind, shapes, costs) : costs.arithmetic;
    total += cost * estimatedFrequency(shapes.order().loops(), *instruction.getParent());
  }
  return total;
}

double spreadAlong(Function& function, unsigned dimension) {
  const ShapeAnalysis shapes = shapesAlong(function, dimension, 2);
  // The size of the step from one work-item's value to the next one's.
  DenseMap<const Value*, double> steps;
  double spread = 0;
  for (const BasicBlock* block : shapes.order().blocks()) {
    for (const Instruction& instruction : *block) {
      const Shape shape = shapes.shapeOf(&instruction);
      double step = 0;
      for (const Value* operand : instruction.operand_values())
        step = std::max(step, steps.lookup(operand));
      if (shape.stride)
        step = AbsoluteValue(*shape.stride);
      else if (instruction.getOpcode() == Instruction::Mul) {
        const Value* varying = instruction.getOperand(steps.lookup(instruction.getOperand(0)) == 0);
        step = steps.lookup(varying) *
               likelySize(*instruction.getOperand(varying == instruction.getOperand(0)));
      }
      steps[&instruction] = std::min(step, 1e30);
      if (const Value* pointer = getLoadStorePointerOperand(&instruction);
          pointer && !isPrivate(pointer))
        spread += std::log2(1 + steps.lookup(pointer)) *
                  estimatedFrequency(shapes.order().loops(), *block);
    }
  }
  return spread;
}

unsigned countScattered(Function& function, unsigned dimension, unsigned width) {
  const ShapeAnalysis shapes = shapesAlong(function, dimension, width);
  return count_if(instructions(function),
                  [&](const Instruction& access) { return isSparse(shapes, access); });
}

unsigned countEdgeTests(Function& function, unsigned dimension, unsigned width) {
  const ShapeAnalysis shapes = shapesAlong(function, dimension, width);
  return count_if(instructions(function), [&](const Instruction& test) {
    return isa<ICmpInst, MinMaxIntrinsic>(test) && shapes.guardOf(test) != Guard::None;
  });
}

Doubt estimateDoubt(const Target& target, Function& function, unsigned dimension, unsigned width) {
  const Costs::Item& costs = target.costs().item;
  const ShapeAnalysis shapes = shapesAlong(function, dimension, width);
  DenseSet<const Value*> doubtful;
  unsigned accesses = 0;
  double scalar = 0;
  bool isStraight = shapes.order().loops().empty();
  for (const BasicBlock* block : shapes.order().blocks()) {
    isStraight &= !branchesOnData(shapes, *block);
    for (const Instruction& instruction : *block) {
      if (cutsIds(shapes, instruction) ||
          any_of(instruction.operand_values(),
                 [&](const Value* operand) { return doubtful.contains(operand); }))
        doubtful.insert(&instruction);
      if (const Value* pointer = getLoadStorePointerOperand(&instruction))
        accesses += doubtful.contains(pointer) && shapes.shapeOf(pointer).kind == Shape::Affine;
      // A quotient and its remainder take one division.
      if (!shapes.shapeOf(&instruction).isUniform() &&
          !isa<GetElementPtrInst, CastInst>(instruction))
        scalar += instruction.isIntDivRem() ? costs.division / 2 : 1;
    }
  }
  return accesses == 0                                        ? Doubt::None
         : isStraight && accesses * costs.misguessed > scalar ? Doubt::OnlyGathers
                                                              : Doubt::SomeGathers;
}

RowGain estimateRowGain(Function& function, unsigned laneDimension, unsigned rowDimension) {
  const ShapeAnalysis lanes = shapesAlong(function, laneDimension, 8);
  const ShapeAnalysis rows = shapesAlong(function, rowDimension, 4);
  const SmallVector<const BasicBlock*> hot = hottestBlocks(lanes);
  RowGain gain = RowGain::IndependentWork;
  for (const BasicBlock* block : hot) {
    if (const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
        branch && rows.splitsLanes(block))
      if (rows.shapeOf(branch->getCondition()).kind == Shape::Varying ||
          lanes.shapeOf(branch->getCondition()).kind == Shape::Varying)
        return RowGain::Impossible;
    for (const Instruction& instruction : *block) {
      if (isa<LoadInst>(instruction) && isVector(lanes, &instruction) &&
          rows.shapeOf(&instruction).isUniform())
        gain = std::max(gain, RowGain::SharedLoads);
      if (!lanes.order().loops().getLoopFor(block) && isTransposed(instruction, lanes, rows))
        gain = RowGain::Transposition;
    }
  }
  return gain;
}

Pressure estimatePressure(const Target& target, Function& function, unsigned dimension,
                          unsigned width) {
  const ShapeAnalysis shapes = shapesAlong(function, dimension, width);
  Pressure pressure;
  for (const Instruction& instruction : instructions(function))
    if (isVector(shapes, &instruction))
      pressure.codeBits += bitsOf(instruction);

  const SmallVector<const BasicBlock*> hot = hottestBlocks(shapes);
  for (const PHINode& phi : hot.front()->phis())
    if (isVector(shapes, &phi))
      pressure.carriedBits += bitsOf(phi);
  uint64_t totalBits = 0;
  uint64_t values = 0;
  const Loop* loop = shapes.order().loops().getLoopFor(hot.front());
  for (const BasicBlock* block : hot) {
    for (const Instruction& instruction : *block) {
      if (computes(shapes, instruction)) {
        totalBits += bitsOf(instruction);
        values += all_of(instruction.users(), IsaPred<ExtractElementInst>)
                      ? elementCount(instruction.getType())
                      : 1;
      }
      const uint64_t stride = strideOf(shapes, instruction);
      pressure.hasScatteredAccesses |=
          isSparse(shapes, instruction) && (stride == 0 ? !isa<LoadInst>(instruction) : stride > 8);
      pressure.walksRows |= loop && stride >= 256 && walksAlongRow(instruction, *loop, shapes);
      if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
        pressure.updatesCounter |=
            update->getPointerAddressSpace() != LocalSpace && !isSparse(shapes, *update);
    }
  }
  // The masks of the way that runs, and of those that are still to.
  if (loop && any_of(hot, [&](const BasicBlock* block) {
        return !loop->isLoopExiting(block) && branchesOnData(shapes, *block) &&
               !block->getTerminator()->hasMetadata(LLVMContext::MD_prof);
      }))
    pressure.carriedBits += 64;
  pressure.waitsForSlowestLane =
      loop && shapes.isDivergent(loop) &&
      none_of(hot, [](const BasicBlock* block) { return any_of(*block, IsaPred<LoadInst>); });
  pressure.cyclesPerBit = cyclesPerBit(hot, shapes, target);
  for (const Loop* other : shapes.order().loops().getLoopsInPreorder())
    if (loop && other->isInnermost() && other->getLoopDepth() >= loop->getLoopDepth())
      pressure.mostCyclesPerBit = std::max(pressure.mostCyclesPerBit,
                                           cyclesPerBit(blocksOf(other, shapes), shapes, target));
  pressure.liveBits = peakLiveBits(hot, shapes);
  pressure.typicalBits = totalBits / std::max<uint64_t>(values, 1);
  return pressure;
}

} // namespace lanewise::compiler
