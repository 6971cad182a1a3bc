// Merges a work-item's loads or stores of neighbouring words into one access of a short vector,
// where its neighbours' words are elsewhere: the fields of a struct, or a stretch of a matrix row.
//
// The vectoriser then moves a block for each lane and transposes, instead of gathering word by
// word. Assumes structured control flow, and keeps it.
#include "compiler/analysis/linear_address.h"
#include "compiler/analysis/shape_analysis.h"
#include "compiler/ir/optimizer.h"
#include "compiler/target/transpose.h"
#include "compiler/vectorize/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// How far an access may move, which bounds the time spent on alias queries.
constexpr unsigned window = 200;

struct Member {
  Instruction* access;
  int64_t offset;
  unsigned position;
};

/// Accesses in order of address, with no gap between them.
using Run = SmallVector<Member, 4>;

int64_t bytesOf(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

bool isCandidate(const Instruction& access, const ShapeAnalysis& shapes) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  if (!pointer || access.isAtomic() || access.isVolatile())
    return false;
  const Type* type = getLoadStoreType(&access);
  const std::optional<int64_t> stride = shapes.shapeOf(pointer).stride;
  return (type->isFloatingPointTy() || type->isIntegerTy()) &&
         isPowerOf2_64(type->getScalarSizeInBits()) && type->getScalarSizeInBits() >= 8 &&
         type->getScalarSizeInBits() <= 64 && (!stride || std::abs(*stride) > bytesOf(access));
}

/// Loads meet at the first of them, and stores at the last.
const Member& meetingPoint(const Run& run) {
  auto earlier = [](const Member& a, const Member& b) { return a.position < b.position; };
  return isa<LoadInst>(run.front().access) ? *min_element(run, earlier)
                                           : *max_element(run, earlier);
}

bool canMeet(const Run& run, AAResults& aliases) {
  Instruction* target = meetingPoint(run).access;
  const bool loads = isa<LoadInst>(target);
  return all_of(run, [&](const Member& member) {
    const MemoryLocation location = MemoryLocation::get(member.access);
    const Instruction* from = loads ? target : member.access;
    const Instruction* to = loads ? member.access : target;
    for (const Instruction* between = from; between != to; between = between->getNextNode()) {
      if (!between->mayReadOrWriteMemory() ||
          any_of(run, [&](const Member& other) { return other.access == between; }))
        continue;
      const ModRefInfo effect = aliases.getModRefInfo(between, location);
      if (loads ? isModSet(effect) : isModOrRefSet(effect))
        return false;
    }
    return true;
  });
}

void merge(const Run& run) {
  const Member& target = meetingPoint(run);
  IRBuilder<> builder(target.access);
  Type* element = getLoadStoreType(target.access);
  Type* type = FixedVectorType::get(element, run.size());
  Value* address = builder.CreatePtrAdd(getLoadStorePointerOperand(target.access),
                                        builder.getInt64(run.front().offset - target.offset));
  const Align alignment =
      std::min(getLoadStoreAlignment(run.front().access), Align(bytesOf(*target.access)));
  if (isa<LoadInst>(target.access)) {
    Value* vector = builder.CreateAlignedLoad(type, address, alignment);
    for (const auto [index, member] : enumerate(run))
      member.access->replaceAllUsesWith(builder.CreateBitCast(
          builder.CreateExtractElement(vector, index), member.access->getType()));
  } else {
    Value* vector = PoisonValue::get(type);
    for (const auto [index, member] : enumerate(run))
      vector = builder.CreateInsertElement(
          vector, builder.CreateBitCast(member.access->getOperand(0), element), index);
    builder.CreateAlignedStore(vector, address, alignment);
  }
  for (const Member& member : run)
    member.access->eraseFromParent();
}

/// Cuts accesses of one size with a common base into runs.
void findRuns(SmallVectorImpl<Member>& members, SmallVectorImpl<Run>& runs, const Target& target) {
  sort(members, [](const Member& a, const Member& b) {
    return std::pair(a.offset, a.position) < std::pair(b.offset, b.position);
  });
  const int64_t bytes = bytesOf(*members.front().access);
  const size_t longest = elementsPerStretch(target, bytes);
  Run run;
  auto finish = [&] {
    if (run.size() > 1)
      runs.push_back(run);
    run.clear();
  };
  for (const Member& member : members) {
    if (!run.empty() && (member.offset != run.back().offset + bytes || run.size() == longest ||
                         AbsoluteDifference(member.position, run.front().position) > window))
      finish();
    run.push_back(member);
  }
  finish();
}

} // namespace

void mergeAccesses(KernelState& state) {
  Function& function = *state.function;
  const ShapeAnalysis shapes(function, state.form.width);
  SmallVector<Run> runs;
  for (BasicBlock& block : function) {
    using Key = std::tuple<unsigned, int64_t, const Value*, SmallVector<LinearAddress::Term, 4>>;
    MapVector<Key, SmallVector<Member>, std::map<Key, unsigned>> families;
    for (auto [position, access] : enumerate(block)) {
      if (!isCandidate(access, shapes))
        continue;
      const LinearAddress address =
          decompose(getLoadStorePointerOperand(&access), function.getDataLayout());
      families[{access.getOpcode(), bytesOf(access), address.base, address.terms}].push_back(
          {&access, address.offset, static_cast<unsigned>(position)});
    }
    for (auto& members : make_second_range(families))
      findRuns(members, runs, state.target);
  }
  if (runs.empty())
    return;
  AAResults& aliases = state.optimizer.analyze(function).aliases;
  for (const Run& run : runs)
    if (canMeet(run, aliases))
      merge(run);
  state.optimizer.forget();
}

} // namespace lanewise::compiler
