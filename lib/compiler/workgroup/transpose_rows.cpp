// Turns the strided accesses of a chunk's rows into a transposition in registers.
//
// Where lanes are far apart and rows are neighbours, each lane moves the elements of all its rows
// at once. Assumes llvm.experimental.vp.strided accesses with all lanes active, and with the copies
// for the rows next to each other. Leaves none of them.
#include "compiler/target/transpose.h"
#include "compiler/workgroup/passes.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The accesses of one instruction, for each row.
using Rows = ArrayRef<VPIntrinsic*>;

Value* strideOf(const VPIntrinsic& access) {
  return access.getArgOperand(*access.getMemoryPointerParamPos(access.getIntrinsicID()) + 1);
}

Type* typeOf(const VPIntrinsic& access) {
  return (access.getMemoryDataParam() ? access.getMemoryDataParam() : &access)->getType();
}

/// Moves a run of elements for each lane, from the first row's address on. Returns what a load
/// gives each row.
SmallVector<Value*> moveRuns(IRBuilderBase& builder, const Target& target, Rows rows) {
  const VPIntrinsic& first = *rows.front();
  const unsigned count = rows.size();
  const Align alignment = first.getPointerAlignment().valueOrOne();
  Value* stored = nullptr;
  if (first.getMemoryDataParam())
    stored = joinElements(builder, target, map_to_vector(rows, [](const VPIntrinsic* row) {
                            return row->getMemoryDataParam();
                          }));
  SmallVector<Value*> runs;
  Value* address = first.getMemoryPointerParam();
  for (unsigned lane = 0; lane < elementCount(typeOf(first)); ++lane) {
    if (stored)
      builder.CreateAlignedStore(slice(builder, stored, lane * count, count), address, alignment);
    else
      runs.push_back(builder.CreateAlignedLoad(
          FixedVectorType::get(typeOf(first)->getScalarType(), count), address, alignment));
    address = builder.CreatePtrAdd(address, strideOf(first));
  }
  return stored ? runs : splitElements(builder, target, concatenate(builder, runs), count);
}

Value* areNeighbours(IRBuilderBase& builder, Rows rows) {
  auto address = [&](const VPIntrinsic* row) {
    return builder.CreatePtrToInt(row->getMemoryPointerParam(), builder.getInt64Ty());
  };
  const uint64_t bytes = typeOf(*rows.front())->getScalarSizeInBits() / 8;
  Value* all = builder.getTrue();
  for (const auto [index, row] : drop_begin(enumerate(rows))) {
    Value* expected = builder.CreateAdd(address(rows.front()), builder.getInt64(index * bytes));
    all = builder.CreateAnd(builder.CreateICmpEQ(address(row), expected), all);
  }
  return all;
}

void lowerAlone(VPIntrinsic* access, const Target& target) {
  IRBuilder<> builder(access);
  for (Value* result : moveRuns(builder, target, access))
    access->replaceAllUsesWith(result);
  access->eraseFromParent();
}

void lowerTogether(Rows rows, const Target& target) {
  IRBuilder<> builder(rows.front());
  Instruction* together = nullptr;
  Instruction* apart = nullptr;
  SplitBlockAndInsertIfThenElse(areNeighbours(builder, rows), rows.front(), &together, &apart,
                                MDBuilder(builder.getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(together);
  const SmallVector<Value*> results = moveRuns(builder, target, rows);
  for (const auto [row, result] : zip(rows, results)) {
    builder.SetInsertPoint(rows.front());
    PHINode* merged = builder.CreatePHI(row->getType(), 2);
    row->replaceAllUsesWith(merged);
    merged->addIncoming(result, together->getParent());
    merged->addIncoming(row, apart->getParent());
  }
  for (VPIntrinsic* row : rows) {
    row->moveBefore(apart->getIterator());
    lowerAlone(row, target);
  }
}

bool continues(const VPIntrinsic* earlier, const VPIntrinsic* later) {
  return earlier->getNextNode() == later &&
         earlier->getCalledFunction() == later->getCalledFunction() &&
         strideOf(*earlier) == strideOf(*later);
}

} // namespace

void transposeRows(KernelState& state) {
  // A kernel that was cut into regions never transposes.
  if (!state.function)
    return;
  const SmallVector<VPIntrinsic*> accesses = instructionsOf<VPIntrinsic>(*state.function);
  for (Rows rest = accesses; !rest.empty();) {
    const Rows rows = rest.take_front(state.form.rows);
    if (rows.size() > 1 && rows.size() == state.form.rows &&
        std::ranges::adjacent_find(rows, std::not_fn(continues)) == rows.end()) {
      lowerTogether(rows, state.target);
      rest = rest.drop_front(rows.size());
    } else {
      lowerAlone(rest.consume_front(), state.target);
    }
  }
}

} // namespace lanewise::compiler
