// Makes divergent branches run both ways, and keeps uniform ones: the partial linearisation of Moll
// and Hack (PLDI 2018).
//
// Assumes structured control flow. Leaves every branch uniform. A block that only some lanes reach
// starts with __lw_mask, and is skipped if no lane does, unless it is a few instructions of
// plain arithmetic. Where lanes merge, selects take the place of phis.
//
// Blocks run in BlockOrder. When lanes part, the successors that are not taken at once become
// pending, and every later edge goes to the earliest of its own target and the pending blocks.
// Masks and phis live in variables while the edges change, and become registers again at the end.
#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/report.h"
#include "compiler/vectorize/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <set>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Testing whether a block has an active lane costs about as much as this many instructions.
constexpr double testCost = 5;

class Linearizer {
public:
  Linearizer(Function& function, const ShapeAnalysis& shapes)
      : function_(function), shapes_(shapes), order_(shapes.order()),
        builder_(function.getContext()), blocks_(order_.blocks().size()) {}

  void run() {
    // The analysis answers from the original instructions, so ask before changing any.
    for (BasicBlock* block : order_.blocks())
      noteBranch(*block);
    for (BasicBlock* block : order_.blocks())
      infoOf(shapes_.leaderOf(block)).idleCost += idleCostOf(*block);
    for (BasicBlock* block : order_.blocks())
      createVariables(*block);
    for (const Loop* loop : order_.loops().getLoopsInPreorder())
      chooseMainExit(*loop);
    for (BasicBlock* block : order_.blocks()) {
      enter(*block);
      leave(*block);
    }
    promoteVariables();
  }

private:
  /// Positions in the block order.
  using Pending = std::set<unsigned>;

  struct PhiVariable {
    PHINode* phi;
    AllocaInst* variable;
  };

  struct Info {
    /// Where edges to the block go: the test that skips it, if it has one.
    BasicBlock* entry = nullptr;
    /// For a leader, the variable that collects its lanes, and their mask once it runs.
    AllocaInst* arrivals = nullptr;
    Value* mask = nullptr;
    /// For a loop's main exit: all lanes of the preheader come here, or go to the other exits.
    const BasicBlock* preheader = nullptr;
    SmallVector<BasicBlock*, 2> otherExits;
    SmallVector<PhiVariable, 2> phis;
    Pending pending;
    bool splits = false;
    /// The odds that lanes come here, if the only branch that leads here states them.
    MDNode* odds = nullptr;
    /// For a leader, what running the blocks that it leads costs when no lane is active.
    double idleCost = 0;
  };

  Info& infoOf(const BasicBlock* block) { return blocks_[order_.indexOf(block)]; }

  Value* maskOf(const BasicBlock* block) {
    const BasicBlock* leader = shapes_.leaderOf(block);
    return leader->isEntryBlock() ? builder_.getTrue() : infoOf(leader).mask;
  }

  void noteBranch(const BasicBlock& block) {
    infoOf(&block).splits = shapes_.splitsLanes(&block);
    SmallVector<uint32_t, 2> weights;
    if (!extractBranchWeights(*block.getTerminator(), weights))
      return;
    for (const auto [side, successor] : enumerate(successors(&block)))
      if (successor->getSinglePredecessor())
        infoOf(successor).odds =
            MDBuilder(block.getContext()).createBranchWeights(weights[side], weights[1 - side]);
  }

  /// Infinite if the block must not run without an active lane.
  double idleCostOf(const BasicBlock& block) const {
    const bool harmless =
        all_of(block.instructionsWithoutDebug(), [](const Instruction& instruction) {
          return isa<PHINode, BranchInst>(instruction) ||
                 (!instruction.mayReadFromMemory() && !instruction.isIntDivRem() &&
                  !definedCallee(instruction) && calledPrimitive(&instruction) == Primitive::None &&
                  instruction.getOpcode() != Instruction::FDiv &&
                  isSafeToSpeculativelyExecute(&instruction));
        });
    // What it hands on must go to its own lanes alone, and to blocks that test for themselves.
    const bool handsOnByLane = all_of(successors(&block), [&](const BasicBlock* next) {
      return !order_.loops().isLoopHeader(next) && !order_.exitedLoop(&block, next) &&
             (next->phis().empty() || shapes_.mergesLanes(next));
    });
    return harmless && handsOnByLane && (block.getSingleSuccessor() || shapes_.splitsLanes(&block))
               ? block.size()
               : std::numeric_limits<double>::infinity();
  }

  /// A variable that is reset whenever the parent of `block` runs.
  AllocaInst* createVariable(const BasicBlock& block, Constant* initial) {
    builder_.SetInsertPoint(function_.getEntryBlock().begin());
    variables_.push_back(builder_.CreateAlloca(initial->getType()));
    builder_.SetInsertPoint(order_.parentOf(&block)->getTerminator());
    builder_.CreateStore(initial, variables_.back());
    return variables_.back();
  }

  void createVariables(BasicBlock& block) {
    Info& info = infoOf(&block);
    info.entry = &block;
    if (shapes_.leaderOf(&block) == &block && !block.isEntryBlock()) {
      info.arrivals = createVariable(block, builder_.getFalse());
      if (!order_.loops().isLoopHeader(&block))
        info.entry =
            BasicBlock::Create(block.getContext(), block.getName() + ".test", &function_, &block);
    }
    for (PHINode& phi : block.phis()) {
      // LLVM would fill poison in with what one exit hands on, and keep that alive for the others.
      const Loop* left = order_.exitedLoop(phi.getIncomingBlock(0), &block);
      const bool isOneOfExits = left && !left->getUniqueExitBlock() && !shapes_.mergesLanes(&block);
      AllocaInst* variable =
          createVariable(block, isOneOfExits ? Constant::getNullValue(phi.getType())
                                             : PoisonValue::get(phi.getType()));
      builder_.SetInsertPoint(block.getFirstNonPHIIt());
      phi.replaceAllUsesWith(builder_.CreateLoad(phi.getType(), variable, phi.getName()));
      info.phis.push_back({&phi, variable});
    }
  }

  /// The lanes of one exit follow from those of the others, so the loop needn't collect them.
  void chooseMainExit(const Loop& loop) {
    SmallVector<Loop::Edge> edges;
    loop.getExitEdges(edges);
    if (!all_of(edges, [&](const Loop::Edge& edge) { return infoOf(edge.second).arrivals; }))
      return;
    const auto* main = find_if(edges, [&](const Loop::Edge& edge) {
      return infoOf(edge.first).splits && order_.exitedLoop(edge.first, edge.second) == &loop;
    });
    if (main == edges.end())
      return;
    Info& info = infoOf(main->second);
    loop.getUniqueExitBlocks(info.otherExits);
    erase(info.otherExits, main->second);
    if (!info.otherExits.empty())
      info.preheader = loop.getLoopPreheader();
  }

  Value* lanesArrivingAt(const BasicBlock& block) {
    const Info& info = infoOf(&block);
    auto collected = [&](const BasicBlock* at) {
      return builder_.CreateLoad(builder_.getInt1Ty(), infoOf(at).arrivals, "mask");
    };
    if (!info.preheader)
      return collected(&block);
    Value* lanes = maskOf(info.preheader);
    for (const BasicBlock* other : info.otherExits)
      lanes = builder_.CreateAnd(builder_.CreateNot(collected(other)), lanes);
    return lanes;
  }

  /// Takes the earliest block out of `pending`, and leaves the rest for that block to visit.
  BasicBlock* takeNext(Pending pending) {
    Info& next = blocks_[pending.extract(pending.begin()).value()];
    next.pending.merge(pending);
    return next.entry;
  }

  void enter(BasicBlock& block) {
    Info& info = infoOf(&block);
    builder_.SetInsertPoint(block.getFirstNonPHIIt());
    if (info.entry != &block) {
      builder_.SetInsertPoint(info.entry);
      info.mask = lanesArrivingAt(block);
      if (info.pending.empty() || (info.idleCost <= testCost && !info.odds))
        builder_.CreateBr(&block);
      else
        builder_.CreateCondBr(createAny(builder_, info.mask), &block, takeNext(info.pending),
                              info.odds);
      builder_.SetInsertPoint(block.getFirstNonPHIIt());
    } else if (info.arrivals) {
      info.mask = builder_.CreateLoad(builder_.getInt1Ty(), info.arrivals, "mask");
      // Lanes that left in earlier iterations wait at the exits.
      SmallVector<BasicBlock*> exits;
      order_.loops().getLoopFor(&block)->getUniqueExitBlocks(exits);
      for (const BasicBlock* exit : exits)
        info.pending.insert(order_.indexOf(exit));
    }
    if (!isa<Constant>(maskOf(&block)))
      createMask(builder_, maskOf(&block));
  }

  /// Records that `lanes` go from one block to another.
  void sendLanes(const BasicBlock& from, const BasicBlock& to, Value* lanes) {
    const Info& info = infoOf(&to);
    auto current = [&](AllocaInst* variable) {
      return builder_.CreateLoad(variable->getAllocatedType(), variable);
    };
    if (info.arrivals)
      builder_.CreateStore(order_.loops().isLoopHeader(&to)
                               ? lanes
                               : builder_.CreateOr(current(info.arrivals), lanes),
                           info.arrivals);
    for (const auto& [phi, variable] : info.phis) {
      Value* value = phi->getIncomingValueForBlock(&from);
      if (shapes_.mergesLanes(&to)) {
        value = builder_.Insert(SelectInst::Create(lanes, value, current(variable)));
        blends_.push_back(cast<Instruction>(value));
      }
      builder_.CreateStore(value, variable);
    }
  }

  bool isBackEdge(const BasicBlock& from, const BasicBlock* to) const {
    return order_.indexOf(to) <= order_.indexOf(&from);
  }

  void leave(BasicBlock& block) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch)
      return;
    builder_.SetInsertPoint(branch);
    if (infoOf(&block).splits)
      return leaveBothWays(block, *branch);

    for (unsigned index = 0; index < branch->getNumSuccessors(); ++index) {
      BasicBlock* target = branch->getSuccessor(index);
      BasicBlock* edge =
          BasicBlock::Create(block.getContext(), "", &function_, block.getNextNode());
      branch->setSuccessor(index, edge);
      builder_.SetInsertPoint(edge);
      sendLanes(block, *target, maskOf(&block));
      Pending pending = infoOf(&block).pending;
      pending.insert(order_.indexOf(target));
      builder_.CreateBr(isBackEdge(block, target) ? target : takeNext(std::move(pending)));
    }
  }

  void leaveBothWays(BasicBlock& block, BranchInst& branch) {
    Pending pending = infoOf(&block).pending;
    BasicBlock* header = nullptr;
    Value* repeating = nullptr;
    for (const unsigned index : {0U, 1U}) {
      BasicBlock* target = branch.getSuccessor(index);
      Value* lanes = index == 0 ? branch.getCondition() : builder_.CreateNot(branch.getCondition());
      // A select, because an inactive lane's condition may be poison.
      if (!isa<Constant>(maskOf(&block)))
        lanes = builder_.CreateLogicalAnd(maskOf(&block), lanes);
      sendLanes(block, *target, lanes);
      if (isBackEdge(block, target))
        std::tie(header, repeating) = std::pair(target, lanes);
      else
        pending.insert(order_.indexOf(target));
    }
    BasicBlock* next = takeNext(std::move(pending));
    if (header)
      builder_.CreateCondBr(createAny(builder_, repeating), header, next);
    else
      builder_.CreateBr(next);
    branch.eraseFromParent();
  }

  void promoteVariables() {
    for (const Info& info : blocks_)
      for (const PhiVariable& entry : info.phis)
        entry.phi->eraseFromParent();
    DominatorTree dominators(function_);
    PromoteMemToReg(variables_, dominators);
    // The first lanes to arrive have nothing to blend with.
    for (Instruction* blend : blends_)
      if (isa<PoisonValue>(blend->getOperand(2)))
        replaceAndErase(*blend, blend->getOperand(1));
  }

  Function& function_;
  const ShapeAnalysis& shapes_;
  const BlockOrder& order_;
  IRBuilder<> builder_;
  std::vector<Info> blocks_;
  SmallVector<AllocaInst*> variables_;
  SmallVector<Instruction*> blends_;
};

} // namespace

void linearize(KernelState& state) {
  const ShapeAnalysis shapes(*state.function, state.form.width);
  bool diverges = false;
  for (const BasicBlock& block : *state.function) {
    if (!shapes.splitsLanes(&block))
      continue;
    diverges = true;
    if (state.report && block.getTerminator()->getDebugLoc())
      state.report->remark(*block.getTerminator(),
                           "work-items may branch apart, so both ways run under masks");
  }
  if (diverges)
    Linearizer(*state.function, shapes).run();
}

} // namespace lanewise::compiler
