#include "compiler/workgroup/extract_regions.h"

#include "compiler/ir/chunk.h"
#include "compiler/ir/kernel_state.h"
#include "compiler/ir/optimizer.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Whether `save` puts back what its region restored from the same slot.
bool changesNothing(StoreInst& save) {
  const auto* restored = dyn_cast<LoadInst>(save.getValueOperand());
  if (!restored)
    return false;
  const ChunkParameters chunk = ChunkParameters::of(*save.getFunction());
  auto slotOf = [&](const Value* address) {
    int64_t offset = 0;
    const Value* base = GetPointerBaseWithConstantOffset(address, offset, save.getDataLayout());
    return std::pair(base == chunk.sharedOut ? chunk.sharedIn : base, offset);
  };
  return slotOf(restored->getPointerOperand()) == slotOf(save.getPointerOperand());
}

class Extractor {
public:
  Extractor(ArrayRef<BasicBlock*> starts, const DenseSet<const Instruction*>& saves,
            Optimizer& optimizer)
      : starts_(starts), saves_(saves), optimizer_(optimizer), chunk_(*starts.front()->getParent()),
        builder_(chunk_.getContext()) {
    for (const auto [number, start] : enumerate(starts))
      numbers_[start] = number;
    for (const auto [position, block] : enumerate(chunk_))
      positions_[&block] = position;
  }

  SmallVector<Function*> run() {
    if (copiesStayFew())
      return map_to_vector(starts_, [&](BasicBlock* start) { return copyFrom(start); });
    Function* all = copyFrom(starts_);
    all->addFnAttr(Attribute::NoInline);
    return map_to_vector(seq<uint32_t>(starts_.size()), [&](uint32_t number) {
      Function* region = createFunction(/*takesNumber=*/false);
      SmallVector<Value*> arguments = ChunkParameters::of(*region).list();
      arguments.push_back(builder_.getInt32(number));
      builder_.SetInsertPoint(BasicBlock::Create(chunk_.getContext(), "entry", region));
      builder_.SetCurrentDebugLocation({});
      builder_.CreateRet(builder_.CreateCall(all, arguments));
      return region;
    });
  }

private:
  /// What a region that ends in `block` returns, or 0 if it goes on.
  uint32_t resultAfter(const BasicBlock& block) const {
    return isa<ReturnInst>(block.getTerminator()) ? Regions::finished
                                                  : numbers_.lookup(block.getSingleSuccessor());
  }

  SetVector<BasicBlock*> blocksFrom(ArrayRef<BasicBlock*> starts) const {
    SetVector<BasicBlock*> blocks(from_range, starts);
    for (size_t next = 0; next < blocks.size(); ++next)
      if (resultAfter(*blocks[next]) == 0)
        blocks.insert_range(successors(blocks[next]));
    return blocks;
  }

  /// Where barriers may be skipped, each region holds much of what follows it. They then share one
  /// function, which costs a call for each chunk and keeps the code's size linear.
  bool copiesStayFew() const {
    int64_t budget = 2 * int64_t{chunk_.getInstructionCount()} + 4000;
    return all_of(starts_, [&](BasicBlock* start) {
      for (const BasicBlock* block : blocksFrom(start))
        budget -= block->size();
      return budget > 0;
    });
  }

  Function* createFunction(bool takesNumber) {
    SmallVector<Type*> types(chunk_.getFunctionType()->params());
    types.append(takesNumber, builder_.getInt32Ty());
    Function* region = Function::Create(FunctionType::get(builder_.getInt32Ty(), types, false),
                                        GlobalValue::InternalLinkage, chunk_.getName() + ".region",
                                        chunk_.getParent());
    region->setAttributes(chunk_.getAttributes());
    return region;
  }

  /// With several starts, a last parameter says which to take.
  Function* copyFrom(ArrayRef<BasicBlock*> starts) {
    Function* region = createFunction(starts.size() > 1);
    ValueToValueMapTy copies;
    for (const auto [argument, copy] : zip(chunk_.args(), region->args()))
      copies[&argument] = &copy;
    const SetVector<BasicBlock*> own = blocksFrom(starts);
    // The back end lays out equally likely blocks in their order, which has the usual ways first.
    SmallVector<BasicBlock*> ordered(own.getArrayRef());
    sort(drop_begin(ordered, starts.size()), [&](const BasicBlock* a, const BasicBlock* b) {
      return positions_.at(a) < positions_.at(b);
    });
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : ordered) {
      BasicBlock* copy = blocks.emplace_back(CloneBasicBlock(block, copies, "", region));
      copies[block] = copy;
      for (PHINode& phi : copy->phis())
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !own.contains(phi.getIncomingBlock(index)); });
      if (const uint32_t result = resultAfter(*block))
        ReplaceInstWithInst(copy->getTerminator(),
                            ReturnInst::Create(chunk_.getContext(), builder_.getInt32(result)));
    }
    remapInstructionsInBlocks(blocks, copies);
    if (starts.size() > 1) {
      SwitchInst* choice = SwitchInst::Create(
          region->getArg(chunk_.arg_size()), blocks.front(), 0,
          BasicBlock::Create(chunk_.getContext(), "start", region, blocks.front()));
      for (const uint32_t number : seq<uint32_t>(1, starts.size()))
        choice->addCase(builder_.getInt32(number), blocks[number]);
    }
    if (chunk_.getSubprogram())
      region = withOwnDebugScopes(*region, copies);
    optimizer_.run(*region, "instsimplify");
    for (BasicBlock* block : own)
      for (Instruction& instruction : *block)
        if (auto* copy = dyn_cast_or_null<StoreInst>(copies.lookup(&instruction));
            saves_.contains(&instruction) && copy && changesNothing(*copy))
          copy->eraseFromParent();
    return region;
  }

  /// Replaces `region`, whose debug information is still the chunk's, by a copy with its own.
  Function* withOwnDebugScopes(Function& region, ValueToValueMapTy& copies) const {
    for (Instruction& instruction : instructions(region))
      for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange()))
        if (any_of(record.location_ops(), [&](const Value* value) {
              return isa<Instruction>(value) && cast<Instruction>(value)->getFunction() != &region;
            }))
          record.setKillLocation();
    region.setSubprogram(chunk_.getSubprogram());
    ValueToValueMapTy again;
    Function* copy = CloneFunction(&region, again);
    for (auto entry : copies)
      entry.second = again.lookup(entry.second);
    copy->takeName(&region);
    region.eraseFromParent();
    return copy;
  }

  ArrayRef<BasicBlock*> starts_;
  const DenseSet<const Instruction*>& saves_;
  Optimizer& optimizer_;
  Function& chunk_;
  IRBuilder<> builder_;
  DenseMap<const BasicBlock*, uint32_t> numbers_;
  DenseMap<const BasicBlock*, size_t> positions_;
};

} // namespace

SmallVector<Function*> extractRegions(ArrayRef<BasicBlock*> starts,
                                      const DenseSet<const Instruction*>& saves,
                                      Optimizer& optimizer) {
  return Extractor(starts, saves, optimizer).run();
}

} // namespace lanewise::compiler
