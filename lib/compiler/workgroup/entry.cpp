#include "compiler/workgroup/entry.h"

#include "abi/launch.h"
#include "compiler/ir/control_flow.h"
#include "compiler/workgroup/loops.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

Value3 loadLaunchSizes(IRBuilder<>& builder, Value* launch, size_t offset) {
  return {loadLaunchField(builder, launch, offset, 0), loadLaunchField(builder, launch, offset, 1),
          loadLaunchField(builder, launch, offset, 2)};
}

Align stateAlignment(const std::optional<CompiledForm>& general,
                     const std::optional<CompiledForm>& fast) {
  return std::max(general ? general->chunk.alignment : Align(),
                  fast ? fast->chunk.alignment : Align());
}

/// The local variables and the room that aligning them may take.
uint64_t localsExtent(const Layout& locals) {
  return alignTo(locals.bytes + locals.alignment.value(), abi::maxAlignment);
}

abi::Assumptions assumptionsOf(const KernelState& state, const Form& best) {
  const bool knowsGroups = state.reliesOnGroupSize || best.groupSize[0] != 0;
  return {.groupSize = knowsGroups ? state.key.groupSize : abi::Extent(),
          .wholeGroups = knowsGroups && !state.key.raggedGroups,
          .smallRange = best.smallRange,
          .separateBuffers = state.form.separateBuffers};
}

abi::CodeInfo describe(const KernelState& state, const std::optional<CompiledForm>& general,
                       const std::optional<CompiledForm>& fast) {
  const Form& best = (fast ? fast : general).value().form;
  abi::CodeInfo info{.assumes = assumptionsOf(state, best),
                     .step = {best.step(0), best.step(1), best.step(2)},
                     .laneDimension = best.laneDimension,
                     .transposes = best.transposes,
                     .usesGroups = state.traits.usesGroups,
                     .waits = state.waits};
  uint64_t fastBytes = fast ? fast->chunk.paddedBytes() * best.rows : 0;
  uint64_t generalBytes = general ? general->chunk.paddedBytes() : 0;
  if (state.traits.usesBarriers) {
    for (unsigned dimension = 0; fast && dimension < 3; ++dimension)
      fastBytes *= divideCeil(best.groupSize[dimension], best.step(dimension));
    // Unless lanes run on from row to row, a narrow group has a chunk for each work-item.
    info.itemScratchBytes = divideCeil(std::exchange(generalBytes, 0),
                                       general && general->form.linear ? general->form.width : 1);
  }
  info.fixedScratchBytes = 2 * scratchMargin + localsExtent(state.locals) +
                           stateAlignment(general, fast).value() +
                           std::max(fastBytes, generalBytes);
  return info;
}

class EntryBuilder {
public:
  EntryBuilder(const KernelState& state, Function& entry,
               const std::optional<CompiledForm>& general, const std::optional<CompiledForm>& fast)
      : state_(state), entry_(entry), general_(general), fast_(fast),
        builder_(BasicBlock::Create(entry.getContext(), "entry", &entry)) {}

  void build() {
    Value* launch = entry_.getArg(1);
    globalOffset_ = loadLaunchSizes(builder_, launch, offsetof(abi::Launch, globalOffset));
    globalSize_ = loadLaunchSizes(builder_, launch, offsetof(abi::Launch, globalSize));
    tileSize_ = loadLaunchSizes(builder_, launch, offsetof(abi::Launch, tileSize));
    tileCount_ = loadLaunchSizes(builder_, launch, offsetof(abi::Launch, tileCount));
    box_ = {.arguments = entry_.getArg(0),
            .launch = launch,
            .scratch = builder_.CreatePtrAdd(entry_.getArg(2), builder_.getInt64(scratchMargin))};
    box_.state = builder_.CreateAddrSpaceCast(
        scratchAfterArguments(builder_, launch, box_.scratch, localsExtent(state_.locals),
                              stateAlignment(general_, fast_)),
        builder_.getPtrTy());

    box_.begin.fill(builder_.getInt64(0));
    Value* first = entry_.getArg(3);
    Value* last = entry_.getArg(4);
    emitIf(builder_, builder_.CreateICmpULT(first, last), [&] {
      Value* firstRow = builder_.CreateUDiv(first, tileCount_[0]);
      Value* lastRow =
          builder_.CreateUDiv(builder_.CreateSub(last, builder_.getInt64(1)), tileCount_[0]);
      emitLoop(builder_, firstRow, builder_.CreateAdd(lastRow, builder_.getInt64(1)), 1,
               [&](Value* row) { runRow(row, first, last); });
    });
    builder_.CreateRetVoid();
  }

private:
  /// Runs those of the tiles [first, last) that lie in one row along x.
  void runRow(Value* row, Value* first, Value* last) {
    placeTile(1, builder_.CreateURem(row, tileCount_[1]));
    placeTile(2, builder_.CreateUDiv(row, tileCount_[1]));
    Value* start = builder_.CreateMul(row, tileCount_[0]);
    Value* begin = builder_.CreateBinaryIntrinsic(Intrinsic::usub_sat, first, start);
    Value* end = builder_.CreateBinaryIntrinsic(Intrinsic::umin, builder_.CreateSub(last, start),
                                                tileCount_[0]);
    emitLoop(builder_, begin, end, 1, [&](Value* id) {
      placeTile(0, id);
      runTile();
    });
  }

  void placeTile(unsigned dimension, Value* id) {
    Value* start = builder_.CreateMul(id, tileSize_[dimension]);
    box_.group[dimension] = id;
    box_.origin[dimension] = builder_.CreateAdd(start, globalOffset_[dimension]);
    box_.size[dimension] = box_.end[dimension] = builder_.CreateBinaryIntrinsic(
        Intrinsic::umin, tileSize_[dimension], builder_.CreateSub(globalSize_[dimension], start));
  }

  void initializeLocals() {
    for (const auto& [offset, value] : state_.initialLocals) {
      Value* address = builder_.CreatePtrAdd(
          scratchAfterArguments(builder_, box_.launch, box_.scratch, 0, state_.locals.alignment),
          builder_.getInt64(offset));
      const uint64_t bytes = entry_.getDataLayout().getTypeAllocSize(value->getType());
      if (value->isNullValue())
        builder_.CreateMemSet(address, builder_.getInt8(0), bytes, Align(64));
      else
        builder_.CreateMemCpy(address, Align(64),
                              new GlobalVariable(*entry_.getParent(), value->getType(),
                                                 /*isConstant=*/true, GlobalValue::PrivateLinkage,
                                                 value),
                              std::nullopt, bytes);
    }
  }

  void runTile() {
    initializeLocals();
    auto runGeneral = [&] { builder_.CreateCall(general_.value().box, box_.list()); };
    if (!fast_)
      return runGeneral();
    BoxParameters known = box_;
    auto runFast = [&] { builder_.CreateCall(fast_->box, known.list()); };
    if (fast_->form.groupSize[0] == 0)
      return runFast();
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      known.size[dimension] = known.end[dimension] =
          builder_.getInt64(fast_->form.groupSize[dimension]);
    if (!state_.key.raggedGroups)
      return runFast();
    Value* isWhole = builder_.getTrue();
    // What changes from tile to tile comes last, so that the rest moves out of the loop.
    for (const unsigned dimension : {2U, 1U, 0U})
      isWhole = builder_.CreateAnd(
          builder_.CreateICmpEQ(box_.size[dimension], known.size[dimension]), isWhole);
    emitIf(builder_, isWhole, runFast, runGeneral);
  }

  const KernelState& state_;
  Function& entry_;
  const std::optional<CompiledForm>& general_;
  const std::optional<CompiledForm>& fast_;
  IRBuilder<> builder_;
  Value3 globalOffset_{};
  Value3 globalSize_{};
  Value3 tileSize_{};
  Value3 tileCount_{};
  BoxParameters box_{};
};

} // namespace

Entry createEntry(const KernelState& state, const Twine& name,
                  const std::optional<CompiledForm>& general,
                  const std::optional<CompiledForm>& fast) {
  Function* box = (fast ? fast : general).value().box;
  LLVMContext& context = box->getContext();
  SmallVector<Type*> types(box->getFunctionType()->params().take_front(3));
  types.append(2, Type::getInt64Ty(context));
  Function* entry = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                     GlobalValue::ExternalLinkage, name, box->getParent());
  entry->setDoesNotThrow();
  describeRecords(*entry, box->getParamDereferenceableBytes(0));
  EntryBuilder(state, *entry, general, fast).build();
  return {entry, describe(state, general, fast)};
}

} // namespace lanewise::compiler
