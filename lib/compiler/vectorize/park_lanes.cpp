// Lets the lanes that have left a waiting loop go on while the others of their vector still wait.
//
// Linearised code holds lanes at a loop's exit until all have left, so a lane that has taken a lock
// would never reach the store that frees it. Here the loop around each yield grows to take in all
// that follows, up to where the lanes must meet: a barrier, an operation on the sub-group, the end
// of an iteration of a loop that holds one of those, or the end of the kernel.
//
//     top:   go to the start of the stretch, or back to where the lane yielded
//            the stretch, in which a yield is a jump to `tail`
//     tail:  if (the lane yielded) { __lw_yield(); goto top; }
//            go on to the meeting point
//
// Assumes structured control flow, and keeps it. No optimiser may run before linearisation, since
// it would undo the detour.
#include "compiler/analysis/block_order.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/rerouting.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/vectorize/passes.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Unlike `atomic_add(p, 0)` or `atomic_cmpxchg(p, x, x)`, which are ways to read.
bool mayTakeLock(const Instruction& access) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&access))
    return update->getOperation() == AtomicRMWInst::Xchg ||
           !PatternMatch::match(update->getValOperand(), PatternMatch::m_Zero());
  return isa<AtomicCmpXchgInst>(access) && access.getOperand(1) != access.getOperand(2);
}

/// The blind atomic and volatile writes after `loop` to a word that it tries to change, in a block
/// of its own, looking at the result.
SmallVector<const Instruction*> releasesOf(const Loop& loop, const DominatorTree& dominators) {
  auto addressOf = [](const Instruction& access) {
    return access.getOperand(isa<StoreInst>(access))->stripPointerCasts();
  };
  SmallPtrSet<const Value*, 2> locks;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& access : *block)
      if (mayTakeLock(access) && !access.use_empty() &&
          none_of(loop, [&](const Loop* inner) { return inner->contains(block); }))
        locks.insert(addressOf(access));
  SmallVector<const Instruction*> releases;
  for (const Instruction& access : instructions(*loop.getHeader()->getParent()))
    if (isa<AtomicRMWInst, AtomicCmpXchgInst, StoreInst>(access) && access.use_empty() &&
        (access.isAtomic() || access.isVolatile()) && locks.contains(addressOf(access)) &&
        !loop.contains(&access) && dominators.dominates(loop.getHeader(), access.getParent()))
      releases.push_back(&access);
  return releases;
}

/// Where lanes must meet. Between taking a lock and freeing it they can't, so there an operation
/// that accepts any set of lanes gets those that hold the lock.
SmallVector<Instruction*> findMeetings(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<std::pair<const Loop*, SmallVector<const Instruction*>>> locks;
  for (const CallInst* yield : callsTo(function, Primitive::Yield))
    if (const Loop* loop = loops.getLoopFor(yield->getParent()))
      locks.emplace_back(loop, releasesOf(*loop, dominators));
  auto isLocked = [&](const Instruction& operation) {
    return any_of(locks, [&](const auto& lock) {
      const auto& [loop, releases] = lock;
      const SmallPtrSet<BasicBlock*, 1> header{loop->getHeader()};
      auto follows = [&](const Instruction* release) {
        return isPotentiallyReachable(&operation, release, &header);
      };
      auto precedes = [&](const Instruction* release) {
        return isPotentiallyReachable(release, &operation, &header);
      };
      return loop->contains(&operation)
                 ? !releases.empty()
                 : dominators.dominates(loop->getHeader(), operation.getParent()) &&
                       any_of(releases, follows) && none_of(releases, precedes);
    });
  };
  SmallVector<Instruction*> meetings;
  for (Instruction& instruction : instructions(function)) {
    const Primitive primitive = calledPrimitive(&instruction);
    if (isa<ReturnInst>(instruction) || callsSharedFunction(&instruction) ||
        is_contained({Primitive::Barrier, Primitive::SubGroupBarrier, Primitive::Converge},
                     primitive) ||
        (isSubGroupOperation(primitive) && !isLocked(instruction)))
      meetings.push_back(&instruction);
  }
  return meetings;
}

/// The code between two meetings that holds a yield.
class Stretch {
public:
  Stretch(CallInst& yield, ArrayRef<Instruction*> meetings)
      : function_(*yield.getFunction()), order_(function_) {
    const LoopInfo& loops = order_.loops();
    for (const Instruction* meeting : meetings) {
      meetings_.insert(meeting->getParent());
      for (const Loop* loop = loops.getLoopFor(meeting->getParent()); loop;
           loop = loop->getParentLoop())
        meetings_.insert(loop->getHeader());
    }
    scope_ = loops.getLoopFor(yield.getParent());
    while (scope_ && !meetings_.contains(scope_->getHeader()))
      scope_ = scope_->getParentLoop();
    findLevels();
    level_ = levels_.at(yield.getParent());
  }

  /// Whether `yield` is in the stretch, and in a loop that has no meeting.
  bool parksAt(const CallInst& yield) const {
    const BasicBlock* block = yield.getParent();
    return levels_.lookup_or(block, ~0U) == level_ && !meetingLoopOf(*block) &&
           order_.loops().getLoopFor(block) != scope_;
  }

  /// Replaces `yields`, each of which ends its block, by one.
  void join(ArrayRef<CallInst*> yields) {
    SmallVector<Edge> parks;
    SetVector<BasicBlock*> inside;
    for (CallInst* yield : yields) {
      parks.push_back({yield->getParent(), yield->getParent()->getSingleSuccessor()});
      inside.insert(parks.back().to);
      yield->eraseFromParent();
    }
    const SmallVector<BasicBlock*> resumes(inside.getArrayRef());
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (size_t next = 0; next < inside.size(); ++next)
      for (BasicBlock* to : successors(inside[next]))
        if (!leaves({inside[next], to}))
          inside.insert(to);

    SmallVector<Edge> crossings;
    for (BasicBlock* from : order_.blocks())
      if (levels_.lookup_or(from, ~0U) <= level_)
        for (BasicBlock* to : SetVector<BasicBlock*>(from_range, successors(from)))
          if (leaves({from, to}) || (!inside.contains(from) && inside.contains(to)))
            crossings.push_back({from, to});

    ValuesInVariables values(function_);
    Detour detour(values, function_.getContext());
    auto createBlock = [&](StringRef name) {
      return BasicBlock::Create(function_.getContext(), name, &function_);
    };
    BasicBlock* top = createBlock("wait.top");
    BasicBlock* tail = createBlock("wait.tail");
    Routes entries;
    SetVector<BasicBlock*> exits;
    for (const Edge edge : crossings) {
      if (leaves(edge))
        exits.insert(edge.to);
      else
        entries[edge.to].push_back(edge.to);
      detour.divert(edge, inside.contains(edge.from) ? tail : top);
    }
    for (const Edge edge : parks)
      detour.divert(edge, tail);
    leadBack(resumes, detour, entries);
    detour.dispatch(top, entries, tail);

    BasicBlock* again = createBlock("wait.yield");
    BasicBlock* done = createBlock("wait.end");
    IRBuilder<> builder(tail);
    builder.CreateCondBr(detour.isBoundFor(builder, resumes), again, done);
    builder.SetInsertPoint(again);
    createYield(builder);
    builder.CreateBr(top);
    if (exits.empty())
      BranchInst::Create(again, done);
    else
      detour.dispatch(done, exits.getArrayRef());
  }

private:
  /// Lanes go back to where they yielded through the headers of the loops around it, which so keep
  /// their one entry. Adds the first step of each way to `entries`.
  void leadBack(ArrayRef<BasicBlock*> resumes, Detour& detour, Routes& entries) const {
    MapVector<BasicBlock*, Routes> fromHeaders;
    for (BasicBlock* resume : resumes) {
      detour.forgetAt(resume);
      BasicBlock* step = resume;
      for (const Loop* loop = order_.loops().getLoopFor(resume); loop != scope_;
           loop = loop->getParentLoop()) {
        fromHeaders[loop->getHeader()][step].push_back(resume);
        step = loop->getHeader();
      }
      entries[step].push_back(resume);
    }
    for (const auto& [header, routes] : fromHeaders) {
      BasicBlock* body = header->splitBasicBlock(header->begin());
      header->getTerminator()->eraseFromParent();
      detour.dispatch(header, routes, body);
    }
  }

  /// The loop directly inside the scope that holds `block`, if that loop has a meeting.
  const Loop* meetingLoopOf(const BasicBlock& block) const {
    const Loop* loop = order_.loops().getLoopFor(&block);
    while (loop != scope_ && loop->getParentLoop() != scope_)
      loop = loop->getParentLoop();
    return loop != scope_ && meetings_.contains(loop->getHeader()) ? loop : nullptr;
  }

  /// A block's level is the most meetings on a way to it from the top of the scope. A loop with
  /// meetings counts as one.
  void findLevels() {
    for (const BasicBlock* block : order_.blocks()) {
      if (scope_ && !scope_->contains(block))
        continue;
      unsigned level = 0;
      for (const BasicBlock* from : predecessors(block))
        level = std::max(level, levels_.lookup(from));
      const Loop* loop = meetingLoopOf(*block);
      levels_[block] = level + (loop ? loop->getHeader() == block : meetings_.contains(block));
    }
  }

  bool leaves(Edge edge) const {
    return (scope_ && edge.to == scope_->getHeader()) || levels_.lookup_or(edge.to, ~0U) > level_;
  }

  Function& function_;
  BlockOrder order_;
  /// The blocks that start with a meeting, and the headers of the loops around those.
  SmallPtrSet<const BasicBlock*, 8> meetings_;
  /// The innermost loop that has both the yield and a meeting, if there is one.
  const Loop* scope_ = nullptr;
  DenseMap<const BasicBlock*, unsigned> levels_;
  unsigned level_ = 0;
};

} // namespace

void parkLanes(KernelState& state) {
  SmallVector<CallInst*> yields = callsTo(*state.function, Primitive::Yield);
  if (yields.empty())
    return;
  const SmallVector<Instruction*> meetings = findMeetings(*state.function);
  for (Instruction* meeting : meetings)
    meeting->getParent()->splitBasicBlock(meeting, "meet");
  for (CallInst* yield : yields)
    yield->getParent()->splitBasicBlock(yield->getNextNode(), "resume");
  while (!yields.empty()) {
    Stretch stretch(*yields.back(), meetings);
    // In a loop with meetings the lanes stay together, and yield together.
    if (!stretch.parksAt(*yields.back())) {
      yields.pop_back();
      continue;
    }
    auto* const first =
        partition(yields, [&](CallInst* yield) { return !stretch.parksAt(*yield); });
    stretch.join({first, yields.end()});
    yields.erase(first, yields.end());
    structureControlFlow(state);
  }
}

} // namespace lanewise::compiler
