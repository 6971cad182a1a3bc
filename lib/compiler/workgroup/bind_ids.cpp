// Computes a chunk's ids and sizes from its parameters, as its form lays work-items on lanes.
//
// Assumes a function with ChunkParameters. Leaves __lw_lane as the only source of difference
// between work-items, and no query but that and __lw_is_private. In a masked form, lanes without a
// work-item return at once.
#include "abi/launch.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/primitives.h"
#include "compiler/workgroup/passes.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

ConstantRange below(uint64_t limit, unsigned bits = 64) {
  return {APInt(bits, 0), APInt(bits, limit)};
}

class IdBinder {
public:
  explicit IdBinder(KernelState& state)
      : function_(*state.function), form_(state.form), traits_(state.traits),
        chunk_(ChunkParameters::of(function_)), builder_(function_.getContext()) {}

  void run() {
    describeParameters();
    BasicBlock* body = &function_.getEntryBlock();
    BasicBlock* entry = BasicBlock::Create(function_.getContext(), "ids", &function_, body);
    for (AllocaInst* variable : instructionsOf<AllocaInst>(function_))
      if (variable->getParent() == body && isa<Constant>(variable->getArraySize()))
        variable->moveBefore(*entry, entry->end());
    builder_.SetInsertPoint(entry);
    lane_ = form_.width > 1 ? static_cast<Value*>(createLane(builder_, form_.width))
                            : builder_.getInt32(0);
    computeIds();
    for (CallInst* call : instructionsOf<CallInst>(function_))
      if (Value* value = answer(*call))
        replaceAndErase(*call, value);

    builder_.SetInsertPoint(entry);
    if (!form_.masked) {
      builder_.CreateBr(body);
      return;
    }
    BasicBlock* absent = BasicBlock::Create(function_.getContext(), "absent", &function_);
    builder_.CreateCondBr(builder_.CreateICmpULT(lane_, chunk_.count), body, absent);
    ReturnInst::Create(function_.getContext(), absent);
  }

private:
  bool knowsGroupSize() const { return form_.groupSize[0] != 0; }

  void describeParameters() {
    auto describe = [](Value* parameter, const ConstantRange& range) {
      cast<Argument>(parameter)->addAttr(
          Attribute::get(parameter->getContext(), Attribute::Range, range));
    };
    describe(chunk_.count, below(form_.width + 1, 32));
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      if (form_.smallRange) {
        describe(chunk_.global[dimension], below(abi::smallRangeLimit));
        describe(chunk_.group[dimension], below(abi::smallRangeLimit));
      }
      if (!traits_.usesGroups)
        continue;
      describe(chunk_.size[dimension], below(abi::maxWorkGroupSize + 1));
      const auto& [x, y, z] = form_.groupSize;
      const uint64_t ids = !knowsGroupSize()                ? abi::maxWorkGroupSize
                           : form_.linear && dimension == 0 ? x * y * z
                                                            : form_.groupSize[dimension];
      const unsigned step = dimension == form_.laneDimension ? form_.width : 1;
      describe(chunk_.local[dimension], below(alignDown(ids - 1, step) + 1));
      if (knowsGroupSize())
        chunk_.size[dimension] = builder_.getInt64(form_.groupSize[dimension]);
      if (ids <= step)
        chunk_.local[dimension] = builder_.getInt64(0);
    }
  }

  void computeIds() {
    Value* lane = builder_.CreateZExt(lane_, builder_.getInt64Ty());
    local_ = chunk_.local;
    global_ = chunk_.global;
    if (!form_.linear) {
      const unsigned along = form_.laneDimension;
      local_[along] = builder_.CreateAdd(local_[along], lane);
      global_[along] = builder_.CreateAdd(global_[along], lane);
      Value* row =
          builder_.CreateAdd(builder_.CreateMul(chunk_.local[2], chunk_.size[1]), chunk_.local[1]);
      firstLinearId_ = builder_.CreateAdd(builder_.CreateMul(row, chunk_.size[0]), chunk_.local[0]);
      row = builder_.CreateAdd(builder_.CreateMul(local_[2], chunk_.size[1]), local_[1]);
      linearId_ = builder_.CreateAdd(builder_.CreateMul(row, chunk_.size[0]), local_[0]);
      return;
    }
    firstLinearId_ = chunk_.local[0];
    linearId_ = builder_.CreateAdd(firstLinearId_, lane);
    Value* rest = builder_.CreateTrunc(linearId_, builder_.getInt32Ty());
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      Value* size = builder_.CreateTrunc(chunk_.size[dimension], builder_.getInt32Ty());
      local_[dimension] = builder_.CreateZExt(
          dimension < 2 ? builder_.CreateURem(rest, size) : rest, builder_.getInt64Ty());
      global_[dimension] = builder_.CreateAdd(global_[dimension], local_[dimension]);
      rest = builder_.CreateUDiv(rest, size);
    }
  }

  Value* launchField(size_t offset, unsigned dimension) {
    LoadInst* field = loadLaunchField(builder_, chunk_.launch, offset, dimension);
    if (form_.smallRange)
      field->setMetadata(LLVMContext::MD_range,
                         MDBuilder(field->getContext())
                             .createRange(APInt(64, 0), APInt(64, abi::smallRangeLimit)));
    return field;
  }

  Value* answerFor(Primitive query, unsigned dimension) {
    switch (query) {
    case Primitive::GlobalId:
      return global_[dimension];
    case Primitive::LocalId:
      return local_[dimension];
    case Primitive::GroupId:
      return chunk_.group[dimension];
    case Primitive::LocalSize:
      return chunk_.size[dimension];
    case Primitive::EnqueuedLocalSize:
      return knowsGroupSize() ? chunk_.size[dimension]
                              : launchField(offsetof(abi::Launch, localSize), dimension);
    case Primitive::GlobalSize:
      return launchField(offsetof(abi::Launch, globalSize), dimension);
    case Primitive::NumGroups:
      return launchField(offsetof(abi::Launch, groupCount), dimension);
    default:
      return launchField(offsetof(abi::Launch, globalOffset), dimension);
    }
  }

  Value* answer(CallInst& call) {
    const Primitive query = calledPrimitive(&call);
    builder_.SetInsertPoint(&call);
    if (takesDimension(query))
      return answerByDimension(builder_, call,
                               [&](unsigned each) { return answerFor(query, each); });
    switch (query) {
    case Primitive::LocalLinearId:
      return linearId_;
    case Primitive::WorkDim:
      return builder_.CreateTrunc(launchField(offsetof(abi::Launch, workDim), 0), call.getType());
    case Primitive::Host:
    case Primitive::Bounds:
      return builder_.CreateIntToPtr(loadLaunchField(builder_, chunk_.launch,
                                                     query == Primitive::Host
                                                         ? offsetof(abi::Launch, host)
                                                         : offsetof(abi::Launch, bounds)),
                                     call.getType());
    case Primitive::MaxSubGroupSize:
      return builder_.getInt32(traits_.subGroupSize);
    case Primitive::SubGroupId:
      return builder_.CreateTrunc(
          builder_.CreateUDiv(firstLinearId_, builder_.getInt64(traits_.subGroupSize)),
          call.getType());
    case Primitive::SubGroupLane:
      return lane_;
    default:
      return nullptr;
    }
  }

  Function& function_;
  const Form& form_;
  const abi::KernelTraits& traits_;
  ChunkParameters chunk_;
  IRBuilder<> builder_;
  Value* lane_ = nullptr;
  Value3 local_{};
  Value3 global_{};
  Value* linearId_ = nullptr;
  Value* firstLinearId_ = nullptr;
};

} // namespace

void bindIds(KernelState& state) {
  IdBinder(state).run();
}

} // namespace lanewise::compiler
