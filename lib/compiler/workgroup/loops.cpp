#include "compiler/workgroup/loops.h"
#include "compiler/ir/control_flow.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The chunks that must give up before the general form gets the rest of their row.
constexpr unsigned patience = 4;

class BoxBuilder {
public:
  BoxBuilder(KernelState& state, Function* general)
      : state_(state), form_(state.form), general_(general),
        model_(state.function ? *state.function : *state.regions.list.front().function),
        builder_(model_.getContext()) {}

  Function* build() {
    SmallVector<Type*> types(model_.getFunctionType()->params().take_front(4));
    types.append(15, builder_.getInt64Ty());
    Function* function = Function::Create(FunctionType::get(builder_.getVoidTy(), types, false),
                                          GlobalValue::InternalLinkage, model_.getName() + ".box",
                                          model_.getParent());
    function->setDoesNotThrow();
    describeRecords(*function, model_.getParamDereferenceableBytes(0));
    auto next = [argument = function->arg_begin()]() mutable -> Value* { return argument++; };
    auto three = [&] { return Value3{next(), next(), next()}; };
    box_ = {next(), next(), next(), next(), three(), three(), three(), three(), three()};

    builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "entry", function));
    if (state_.stragglers.resume)
      runWithRefills();
    else if (state_.function)
      forEachChunk([&](const ChunkParameters& chunk) { runChunk(chunk); });
    else
      runRegions();
    builder_.CreateRetVoid();
    return function;
  }

private:
  using ChunkBody = function_ref<void(const ChunkParameters&)>;

  Value* lanesUpTo(Value* end, Value* position) {
    Value* left = builder_.CreateSub(end, position);
    return builder_.CreateTrunc(
        builder_.CreateBinaryIntrinsic(Intrinsic::umin, left, builder_.getInt64(form_.width)),
        builder_.getInt32Ty());
  }

  Value* linearId(const Value3& id) {
    Value* row = builder_.CreateAdd(builder_.CreateMul(id[2], box_.size[1]), id[1]);
    return builder_.CreateAdd(builder_.CreateMul(row, box_.size[0]), id[0]);
  }

  ChunkParameters firstChunk() {
    Value* none = ConstantPointerNull::get(builder_.getPtrTy());
    Value* zero = builder_.getInt64(0);
    return {box_.arguments, box_.launch, box_.scratch,       box_.state,  none,   none,
            box_.group,     box_.size,   {zero, zero, zero}, box_.origin, nullptr};
  }

  void forEachChunk(ChunkBody body) {
    ChunkParameters chunk = firstChunk();
    if (!form_.linear) {
      SmallVector<unsigned, 3> outermostFirst{2, 1, 0};
      erase(outermostFirst, form_.laneDimension);
      outermostFirst.push_back(form_.laneDimension);
      return nestLoops(outermostFirst, chunk, body);
    }
    Value3 last = box_.end;
    for (const unsigned dimension : {1U, 2U})
      last[dimension] = builder_.CreateSub(last[dimension], builder_.getInt64(1));
    Value* end = linearId(last);
    emitLoop(builder_, linearId(box_.begin), end, form_.width, [&](Value* position) {
      chunk.local[0] = position;
      chunk.count = lanesUpTo(end, position);
      body(chunk);
    });
  }

  void nestLoops(ArrayRef<unsigned> dimensions, ChunkParameters& chunk, ChunkBody body) {
    if (dimensions.empty()) {
      chunk.count = lanesUpTo(box_.end[form_.laneDimension], chunk.local[form_.laneDimension]);
      return body(chunk);
    }
    const unsigned dimension = dimensions.front();
    auto runAt = [&](Value* position) {
      chunk.local[dimension] = position;
      chunk.global[dimension] = builder_.CreateAdd(box_.origin[dimension], position);
      nestLoops(dimensions.drop_front(), chunk, body);
    };
    if (dimensions.size() > 1)
      emitLoop(builder_, box_.begin[dimension], box_.end[dimension], form_.step(dimension), runAt);
    else
      runRow(box_.begin[dimension], box_.end[dimension], runAt);
  }

  void runRow(Value* begin, Value* end, function_ref<void(Value*)> runAt) {
    if (!general_)
      return emitLoop(builder_, begin, end, form_.width, runAt);
    BasicBlock& first = builder_.GetInsertBlock()->getParent()->getEntryBlock();
    IRBuilder<> entry(&first, first.begin());
    givenUp_ = entry.CreateAlloca(builder_.getInt64Ty());
    builder_.CreateStore(builder_.getInt64(0), givenUp_);
    rowEnd_ = createBlock(builder_, "row.end");
    emitLoop(builder_, begin, end, form_.width, runAt);
    builder_.CreateBr(rowEnd_);
    builder_.SetInsertPoint(rowEnd_);
  }

  /// Counts a chunk that gave up at `position`. True once several have, and most of its row so far.
  Value* keepsGivingUp(Value* position) {
    const unsigned groupSize = form_.groupSize[form_.laneDimension];
    if (groupSize != 0 && groupSize <= patience * form_.width)
      return builder_.getFalse();
    Value* items = builder_.CreateAdd(builder_.CreateLoad(builder_.getInt64Ty(), givenUp_),
                                      builder_.getInt64(form_.width));
    builder_.CreateStore(items, givenUp_);
    Value* before = builder_.CreateSub(position, box_.begin[form_.laneDimension]);
    return builder_.CreateAnd(
        builder_.CreateICmpUGE(items, builder_.getInt64(patience * form_.width)),
        builder_.CreateICmpUGT(builder_.CreateShl(items, 1), before));
  }

  void runChunk(const ChunkParameters& chunk) {
    if (!general_) {
      builder_.CreateCall(&model_, chunk.list());
      return;
    }
    BoxParameters rest = box_;
    rest.begin = chunk.local;
    Value* whole = builder_.getTrue();
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      rest.end[dimension] =
          builder_.CreateNUWAdd(chunk.local[dimension], builder_.getInt64(form_.step(dimension)));
      if (form_.step(dimension) > 1)
        whole = builder_.CreateAnd(builder_.CreateICmpULE(rest.end[dimension], box_.end[dimension]),
                                   whole);
    }
    BasicBlock* fast = createBlock(builder_, "fast");
    BasicBlock* slow = createBlock(builder_, "slow");
    BasicBlock* done = createBlock(builder_, "done");
    MDNode* likely = MDBuilder(builder_.getContext()).createLikelyBranchWeights();
    builder_.CreateCondBr(whole, fast, slow, likely);
    builder_.SetInsertPoint(fast);
    builder_.CreateCondBr(builder_.CreateCall(&model_, chunk.list()), done, slow, likely);
    builder_.SetInsertPoint(slow);
    const unsigned along = form_.laneDimension;
    Value* takesRow = keepsGivingUp(chunk.local[along]);
    rest.end[along] = builder_.CreateSelect(takesRow, box_.end[along], rest.end[along]);
    for (const auto [end, limit] : zip(rest.end, box_.end))
      end = builder_.CreateBinaryIntrinsic(Intrinsic::umin, end, limit);
    builder_.CreateCall(general_, rest.list());
    builder_.CreateCondBr(takesRow, rowEnd_ ? rowEnd_ : done, done);
    builder_.SetInsertPoint(done);
  }

  /// Resumes stragglers whenever they fill a vector, and at the end.
  void runWithRefills() {
    Type* number = builder_.getInt32Ty();
    AllocaInst* queue =
        builder_.CreateAlloca(ArrayType::get(builder_.getInt8Ty(), state_.stragglers.queueBytes));
    queue->setAlignment(Align(32));
    builder_.CreateStore(builder_.getInt32(0), queue);
    auto resumeWhileAtLeast = [&](unsigned least) {
      BasicBlock* test = createBlock(builder_, "queue");
      BasicBlock* resume = createBlock(builder_, "resume");
      BasicBlock* done = createBlock(builder_, "queue.end");
      builder_.CreateBr(test);
      builder_.SetInsertPoint(test);
      Value* length = builder_.CreateLoad(number, queue);
      builder_.CreateCondBr(builder_.CreateICmpUGE(length, builder_.getInt32(least)), resume, done);
      builder_.SetInsertPoint(resume);
      ChunkParameters chunk = firstChunk();
      chunk.sharedIn = queue;
      chunk.count =
          builder_.CreateBinaryIntrinsic(Intrinsic::umin, length, builder_.getInt32(form_.width));
      builder_.CreateStore(builder_.CreateSub(length, chunk.count), queue);
      builder_.CreateCall(state_.stragglers.resume, chunk.list());
      builder_.CreateBr(test);
      builder_.SetInsertPoint(done);
    };
    forEachChunk([&](ChunkParameters chunk) {
      chunk.sharedIn = queue;
      runChunk(chunk);
      resumeWhileAtLeast(form_.width);
    });
    resumeWhileAtLeast(1);
  }

  /// Runs one region after another for all chunks. Chunks that may not be in step each record the
  /// region they wait for, and the earliest goes first, so that no stray barrier can hang the
  /// group. While any chunk has yielded, the regions that follow yields all take turns.
  void runRegions() {
    const Regions& regions = state_.regions;
    Type* number = builder_.getInt32Ty();
    const uint64_t waitsOffset = regions.inStep ? 0 : state_.chunk.add(4, Align(4));
    auto sharedValues = [&] {
      AllocaInst* values =
          builder_.CreateAlloca(ArrayType::get(builder_.getInt8Ty(), regions.shared.bytes));
      values->setAlignment(regions.shared.alignment);
      return values;
    };
    AllocaInst* sharedIn = sharedValues();
    AllocaInst* sharedOut = sharedValues();
    Value* next = builder_.CreateAlloca(number);
    Value* cursor = builder_.CreateAlloca(builder_.getPtrTy());
    box_.begin.fill(builder_.getInt64(0));
    if (form_.groupSize[0] != 0)
      for (const auto [end, size] : zip(box_.end, form_.groupSize))
        end = builder_.getInt64(size);

    SmallVector<BasicBlock*> starts;
    for (size_t index = 0; index < regions.list.size(); ++index)
      starts.push_back(createBlock(builder_, "region"));
    BasicBlock* dispatch = createBlock(builder_, "dispatch");
    BasicBlock* exit = createBlock(builder_, "exit");
    builder_.CreateBr(starts.front());
    builder_.SetInsertPoint(dispatch);
    SwitchInst* choice = builder_.CreateSwitch(builder_.CreateLoad(number, next), exit);

    for (uint32_t index = 0; index < starts.size(); ++index) {
      if (index != 0)
        choice->addCase(builder_.getInt32(index), starts[index <= regions.lastYield ? 1 : index]);
      builder_.SetInsertPoint(starts[index]);
      builder_.CreateMemCpy(sharedIn, sharedIn->getAlign(), sharedOut, sharedOut->getAlign(),
                            regions.shared.bytes);
      builder_.CreateStore(builder_.getInt32(Regions::finished), next);
      builder_.CreateStore(box_.state, cursor);
      forEachChunk([&](ChunkParameters chunk) {
        chunk.sharedIn = sharedIn;
        chunk.sharedOut = sharedOut;
        chunk.state = builder_.CreateLoad(builder_.getPtrTy(), cursor);
        builder_.CreateStore(
            builder_.CreatePtrAdd(chunk.state,
                                  builder_.getInt64(state_.chunk.paddedBytes() * form_.rows)),
            cursor);
        auto runInto = [&](Value* result) {
          const auto [function, runsAllRows] = regions.list[index];
          emitLoop(builder_, builder_.getInt64(0), builder_.getInt64(runsAllRows ? 1 : form_.rows),
                   1, [&](Value* row) {
                     builder_.CreateStore(
                         builder_.CreateCall(function, chunk.forRow(builder_, state_, row).list()),
                         result);
                   });
        };
        if (regions.inStep)
          return runInto(next);
        Value* waits = builder_.CreatePtrAdd(chunk.state, builder_.getInt64(waitsOffset));
        Value* due = index == 0 ? builder_.getTrue()
                                : builder_.CreateICmpEQ(builder_.CreateLoad(number, waits),
                                                        builder_.getInt32(index));
        emitIf(builder_, due, [&] { runInto(waits); });
        Value* own = builder_.CreateLoad(number, waits);
        builder_.CreateStore(
            builder_.CreateBinaryIntrinsic(Intrinsic::umin, own, builder_.CreateLoad(number, next)),
            next);
      });
      builder_.CreateBr(index != 0 && index < regions.lastYield ? starts[index + 1] : dispatch);
    }
    builder_.SetInsertPoint(exit);
  }

  KernelState& state_;
  const Form& form_;
  Function* general_;
  /// The chunk's code, or its first region.
  Function& model_;
  IRBuilder<> builder_;
  BoxParameters box_{};
  /// The work-items of this row that went to the general form, and what follows the row.
  Value* givenUp_ = nullptr;
  BasicBlock* rowEnd_ = nullptr;
};

} // namespace

SmallVector<Value*> BoxParameters::list() const {
  SmallVector<Value*> values{arguments, launch, scratch, state};
  for (const Value3& three : {group, size, origin, begin, end})
    append_range(values, three);
  return values;
}

Function* createBoxFunction(KernelState& state, Function* general) {
  return BoxBuilder(state, general).build();
}

} // namespace lanewise::compiler
