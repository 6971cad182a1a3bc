// Lets the stragglers of a loop leave their chunk, once its other lanes have been idle for as long
// as that takes.
//
// Assumes a chunk with structured control flow, whose ids are not bound yet. Leaves a test at the
// top of the loop that appends the active lanes' state to the queue and returns, and a function
// that takes `count` work-items from past the queue's end and runs them on from there. That one has
// the same test, except in a vector that is not full.
#include "compiler/vectorize/stragglers.h"

#include "compiler/analysis/unbound_shapes.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/vectorize/passes.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <bit>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr unsigned largestChunk = 2000;
constexpr unsigned mostWords = 32;
// These are in instructions of one work-item.
constexpr unsigned testInterval = 256;
constexpr unsigned queueingCost = 128;

bool isId(const Value* value) {
  return is_contained({Primitive::GlobalId, Primitive::LocalId, Primitive::LocalLinearId},
                      calledPrimitive(value));
}

unsigned wordsOf(const Instruction& value) {
  return divideCeil(value.getDataLayout().getTypeSizeInBits(value.getType()), 32);
}

size_t sizeOf(const Loop& loop) {
  return sum_of(map_range(loop.blocks(), [](const BasicBlock* block) { return block->size(); }),
                size_t{0});
}

/// A loop, and what it takes to enter it at the top of any iteration.
struct Entrance {
  BasicBlock* header = nullptr;
  /// The blocks of the loop and those after it.
  SmallPtrSet<const BasicBlock*, 16> ahead;
  /// Earlier values that are the same for a whole tile, operands first.
  SetVector<Instruction*> recomputed;
  /// The loop's phis, the ids that are asked for ahead, and the other earlier values in use.
  SetVector<Instruction*> saved;
  unsigned loopSize = 0;
  unsigned restSize = 0;
};

bool isSameInTile(Instruction& value, const SetVector<Instruction*>& known) {
  const bool pure = value.hasMetadata(LLVMContext::MD_invariant_load) ||
                    (!value.mayReadFromMemory() && !isa<PHINode, FreezeInst>(value) &&
                     isSafeToSpeculativelyExecute(&value));
  return pure && !isId(&value) && all_of(value.operand_values(), [&](Value* operand) {
           return !isa<Instruction>(operand) || known.contains(cast<Instruction>(operand));
         });
}

Entrance entranceOf(const Loop& loop, const BlockOrder& order) {
  Entrance entrance{loop.getHeader(), {from_range, depth_first(loop.getHeader())}};
  for (PHINode& phi : loop.getHeader()->phis())
    entrance.saved.insert(&phi);
  for (BasicBlock* block : order.blocks()) {
    for (Instruction& value : *block) {
      if (entrance.ahead.contains(block)) {
        ++(loop.contains(block) ? entrance.loopSize : entrance.restSize);
        if (isId(&value))
          entrance.saved.insert(&value);
      } else if (isSameInTile(value, entrance.recomputed)) {
        entrance.recomputed.insert(&value);
      } else if (any_of(value.uses(), [&](const Use& use) {
                   const auto* user = cast<Instruction>(use.getUser());
                   const auto* phi = dyn_cast<PHINode>(user);
                   return entrance.ahead.contains(phi ? phi->getIncomingBlock(use)
                                                      : user->getParent());
                 })) {
        entrance.saved.insert(&value);
      }
    }
  }
  return entrance;
}

/// Whether work-items need nothing but their values to go on in another lane.
bool canChangeLanes(Function& function) {
  return none_of(instructions(function), [](const Instruction& value) {
    const Primitive primitive = calledPrimitive(&value);
    return isa<AllocaInst>(value) || isTiedToLane(primitive) ||
           (takesDimension(primitive) && !isa<Constant>(value.getOperand(0)));
  });
}

/// Whether the loop runs as well for work-items that are not neighbours, or in the same iteration.
bool needsNoNeighbours(const Loop& loop, const Entrance& entrance, const ShapeAnalysis& together) {
  const ShapeAnalysis apart(
      *loop.getHeader()->getParent(), 2, [&](const Value* value) -> std::optional<Shape> {
        return is_contained(entrance.saved, value) ? std::optional(Shape::varying()) : std::nullopt;
      });
  auto survives = [&](const Value* value) {
    return !value || together.shapeOf(value).kind == Shape::Varying ||
           apart.shapeOf(value).isUniform();
  };
  return all_of(loop.blocks(), [&](const BasicBlock* block) {
    const auto& branch = *cast<BranchInst>(block->getTerminator());
    return (branch.isUnconditional() || loop.isLoopExiting(block) ||
            survives(branch.getCondition())) &&
           all_of(*block, [&](const Instruction& access) {
             return survives(getLoadStorePointerOperand(&access));
           });
  });
}

bool isShort(const KernelState& state, const Entrance& entrance) {
  const Optimizer::Analyses analyses = state.optimizer.analyze(*state.function);
  const Loop* loop = analyses.loops.getLoopFor(entrance.header);
  const uint64_t trips = analyses.evolution.getSmallConstantMaxTripCount(loop);
  const bool isShort =
      trips != 0 && loop->isInnermost() && trips * entrance.loopSize < 8 * queueingCost;
  state.optimizer.forget();
  return isShort;
}

/// The entrance of the last loop, if its stragglers are worth a queue.
std::optional<Entrance> findEntrance(const KernelState& state, unsigned laneDimension) {
  Function& function = *state.function;
  if (function.getInstructionCount() > largestChunk || !canChangeLanes(function))
    return std::nullopt;
  const ShapeAnalysis shapes = shapesAlong(function, laneDimension, 8);
  const BlockOrder& order = shapes.order();
  if (order.loops().empty())
    return std::nullopt;
  const Loop& loop = **max_element(order.loops(), [&](const Loop* a, const Loop* b) {
    return order.indexOf(a->getHeader()) < order.indexOf(b->getHeader());
  });
  // A plain bound on the ids ends a loop for all lanes at nearly the same time.
  const bool dependsOnData = any_of(loop.blocks(), [&](const BasicBlock* block) {
    if (!loop.isLoopExiting(block) || !shapes.splitsLanes(block))
      return false;
    const Value* condition = block->getTerminator()->getOperand(0);
    const auto* bound = dyn_cast<ICmpInst>(condition);
    return shapes.shapeOf(condition).kind == Shape::Varying || !bound || bound->isEquality() ||
           any_of(bound->operand_values(),
                  [&](const Value* side) { return shapes.shapeOf(side).guessed; });
  });
  const bool isLargest =
      all_of(order.loops(), [&](const Loop* other) { return sizeOf(*other) <= sizeOf(loop); });
  const bool isForced = state.options.form.refills;
  if (!isForced && (!dependsOnData || !isLargest))
    return std::nullopt;
  Entrance entrance = entranceOf(loop, order);
  unsigned words = 0;
  for (const Instruction* value : entrance.saved) {
    const Type* type = value->getType();
    if (!type->isPointerTy() && !type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy())
      return std::nullopt;
    words += wordsOf(*value);
  }
  if (words > mostWords ||
      (!isForced && (!needsNoNeighbours(loop, entrance, shapes) || isShort(state, entrance))))
    return std::nullopt;
  return entrance;
}

class StragglerSplitter {
public:
  StragglerSplitter(KernelState& state, Entrance entrance)
      : state_(state), function_(*state.function), entrance_(std::move(entrance)),
        queue_{state.form.width}, builder_(function_.getContext()) {}

  void run() {
    for (Instruction* id : make_filter_range(entrance_.saved, isId))
      id->moveBefore(function_.getEntryBlock().begin());
    ValueToValueMapTy copies;
    Function* resume = CloneFunction(&function_, copies);
    resume->setName(function_.getName() + ".resume");
    Entrance copied{cast<BasicBlock>(copies[entrance_.header])};
    for (Instruction* value : entrance_.saved)
      copied.saved.insert(cast<Instruction>(copies[value]));
    for (Instruction* value : entrance_.recomputed)
      copied.recomputed.insert(cast<Instruction>(copies[value]));

    addTest(entrance_, function_, /*mayBeLast=*/false);
    addTest(copied, *resume, /*mayBeLast=*/true);
    enterFromQueue(copied, *resume);
    state_.stragglers.resume = resume;
  }

private:
  Value* column(Value* queue, unsigned word, Value* position) {
    state_.stragglers.queueBytes =
        std::max(state_.stragglers.queueBytes, queue_.columnOffset(word + 1));
    return builder_.CreateGEP(
        builder_.getInt32Ty(),
        builder_.CreatePtrAdd(queue, builder_.getInt64(queue_.columnOffset(word))), position);
  }

  Type* bitsType(const Instruction& value) {
    return builder_.getIntNTy(value.getDataLayout().getTypeSizeInBits(value.getType()));
  }

  /// Every few iterations, adds up the idle lanes. Those that never entered the loop count too.
  void addTest(const Entrance& entrance, Function& function, bool mayBeLast) {
    const unsigned width = queue_.width;
    const unsigned period = std::bit_ceil(divideCeil(testInterval, entrance_.loopSize));
    const unsigned patience =
        width * (queueingCost + entrance_.restSize) / (period * entrance_.loopSize);

    BasicBlock* header = entrance.header;
    BasicBlock* body = SplitBlock(header, header->getFirstNonPHIIt());
    auto createBlock = [&](StringRef name) {
      return BasicBlock::Create(function.getContext(), name, &function, body);
    };
    BasicBlock* test = createBlock("stragglers.test");
    BasicBlock* leave = createBlock("stragglers.leave");
    header->getTerminator()->eraseFromParent();
    builder_.SetCurrentDebugLocation({});
    builder_.SetInsertPoint(header);
    PHINode* trips = builder_.CreatePHI(builder_.getInt32Ty(), 2, "trips");
    PHINode* idle = builder_.CreatePHI(builder_.getInt32Ty(), 2, "idle");
    Value* nextTrips = builder_.CreateAdd(trips, builder_.getInt32(1));
    MDBuilder weights(function.getContext());
    builder_.CreateCondBr(builder_.CreateIsNull(builder_.CreateAnd(nextTrips, period - 1)), test,
                          body, weights.createBranchWeights(1, period));

    builder_.SetInsertPoint(test);
    Value* active = builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, createActiveLanes(builder_));
    Value* total = builder_.CreateAdd(idle, builder_.CreateSub(builder_.getInt32(width), active));
    Value* leaves = builder_.CreateICmpUGT(total, builder_.getInt32(patience));
    const ChunkParameters chunk = ChunkParameters::of(function);
    if (mayBeLast)
      leaves =
          builder_.CreateAnd(leaves, builder_.CreateICmpEQ(chunk.count, builder_.getInt32(width)));
    builder_.CreateCondBr(leaves, leave, body, weights.createUnlikelyBranchWeights());

    builder_.SetInsertPoint(body->begin());
    PHINode* nextIdle = builder_.CreatePHI(idle->getType(), 2);
    nextIdle->addIncoming(idle, header);
    nextIdle->addIncoming(total, test);
    const DominatorTree dominators(function);
    for (BasicBlock* from : predecessors(header)) {
      const bool repeats = dominators.dominates(header, from);
      trips->addIncoming(repeats ? nextTrips : builder_.getInt32(0), from);
      idle->addIncoming(repeats ? nextIdle : static_cast<Value*>(builder_.getInt32(0)), from);
    }

    builder_.SetInsertPoint(leave);
    append(entrance, chunk.sharedIn, active);
    builder_.CreateRetVoid();
  }

  void append(const Entrance& entrance, Value* queue, Value* active) {
    Value* length = builder_.CreateLoad(builder_.getInt32Ty(), queue);
    builder_.CreateStore(builder_.CreateAdd(length, active), queue);
    unsigned word = 0;
    for (Instruction* value : entrance.saved) {
      Value* bits = builder_.CreateBitOrPointerCast(builder_.CreateFreeze(value), bitsType(*value));
      for (unsigned part = 0; part < wordsOf(*value); ++part) {
        Value* address = column(queue, word++, length);
        createAppend(builder_, address,
                     builder_.CreateZExtOrTrunc(builder_.CreateLShr(bits, 32 * part),
                                                builder_.getInt32Ty()));
      }
    }
  }

  void enterFromQueue(const Entrance& entrance, Function& resume) {
    BasicBlock* start = BasicBlock::Create(resume.getContext(), "resume", &resume, &resume.front());
    for (Instruction* value : entrance.recomputed)
      value->moveBefore(*start, start->end());
    builder_.SetInsertPoint(start);
    Value* queue = ChunkParameters::of(resume).sharedIn;
    Value* position = builder_.CreateZExt(builder_.CreateLoad(builder_.getInt32Ty(), queue),
                                          builder_.getInt64Ty());
    position = builder_.CreateAdd(
        position, builder_.CreateZExt(createLane(builder_, queue_.width), position->getType()));
    for (PHINode& phi : entrance.header->phis())
      phi.addIncoming(Constant::getNullValue(phi.getType()), start);
    unsigned word = 0;
    for (Instruction* value : entrance.saved) {
      Value* bits = Constant::getNullValue(bitsType(*value));
      for (unsigned part = 0; part < wordsOf(*value); ++part) {
        Value* loaded = builder_.CreateLoad(builder_.getInt32Ty(), column(queue, word++, position));
        bits = builder_.CreateOr(
            builder_.CreateShl(builder_.CreateZExtOrTrunc(loaded, bits->getType()), 32 * part),
            bits);
      }
      Value* restored = builder_.CreateBitOrPointerCast(bits, value->getType());
      if (value->getParent() == entrance.header)
        cast<PHINode>(value)->setIncomingValueForBlock(start, restored);
      else
        value->replaceAllUsesWith(restored);
    }
    builder_.CreateBr(entrance.header);
    EliminateUnreachableBlocks(resume);
  }

  KernelState& state_;
  Function& function_;
  Entrance entrance_;
  StragglerQueue queue_;
  IRBuilder<> builder_;
};

} // namespace

bool hasStragglers(const KernelState& state, unsigned laneDimension) {
  return findEntrance(state, laneDimension).has_value();
}

void queueStragglers(KernelState& state) {
  if (std::optional<Entrance> entrance = findEntrance(state, state.form.laneDimension))
    StragglerSplitter(state, std::move(*entrance)).run();
}

} // namespace lanewise::compiler
