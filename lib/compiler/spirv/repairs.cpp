#include "compiler/spirv/passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler::spirv {
namespace {

/// The translator converts between half and bfloat with an fptrunc, which needs a narrower result.
void repairSameWidthConversions(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (isa<FPTruncInst>(instruction) &&
          instruction.getOperand(0)->getType()->getScalarSizeInBits() == 16) {
        IRBuilder<> builder(&instruction);
        Type* wide = instruction.getType()->getWithNewType(builder.getFloatTy());
        instruction.setOperand(0, builder.CreateFPExt(instruction.getOperand(0), wide));
      }
}

/// The translator takes the operand of a logical group operation for a scalar: it extends it to
/// i32, calls the function, and makes the result a Boolean again.
void repairLogicalVectors(Module& module) {
  SmallVector<Instruction*> extensions;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (isa<ZExtInst>(instruction) && !instruction.getType()->isVectorTy() &&
          instruction.hasOneUser())
        extensions.push_back(&instruction);
  for (Instruction* extension : extensions) {
    auto* call = dyn_cast<CallInst>(extension->user_back());
    // This may be the result of an operation that has only just been repaired.
    Value* vector = extension->getOperand(0);
    if (!vector->getType()->isVectorTy() || !call || !call->hasOneUser())
      continue;
    IRBuilder<> builder(call);
    for (const unsigned index : seq(cast<FixedVectorType>(vector->getType())->getNumElements())) {
      Value* element =
          builder.CreateZExt(builder.CreateExtractElement(vector, index), call->getType());
      Instruction* copy = builder.Insert(call->clone());
      copy->replaceUsesOfWith(extension, element);
      vector = builder.CreateInsertElement(vector, builder.CreateIsNotNull(copy), index);
    }
    Instruction* result = call->user_back();
    for (Use& use : make_early_inc_range(result->uses()))
      use.set(vector);
    for (Instruction* wrong : std::initializer_list<Instruction*>{result, call, extension})
      wrong->eraseFromParent();
  }
}

/// Makes the variable that `pointer` is in, if it is one, hold `bytes` from there on.
void makeRoom(Value* pointer, uint64_t bytes, const DataLayout& dataLayout) {
  // No struct that comes by value is larger, so such an access is a mistake of the program's.
  constexpr uint64_t largest = 1 << 20;
  APInt offset(dataLayout.getIndexTypeSizeInBits(pointer->getType()), 0);
  auto* variable = dyn_cast<AllocaInst>(
      pointer->stripAndAccumulateConstantOffsets(dataLayout, offset, /*AllowNonInbounds=*/true));
  const uint64_t end = SaturatingAdd(offset.getLimitedValue(), bytes);
  if (variable && !variable->isArrayAllocation() && end <= largest &&
      variable->getAllocatedType()->isSized() &&
      end > dataLayout.getTypeAllocSize(variable->getAllocatedType()))
    variable->setAllocatedType(ArrayType::get(Type::getInt8Ty(variable->getContext()), end));
}

/// LLVM's SPIR-V back end can give a variable the type of its first member, and then write the
/// whole struct into it.
void growShortVariables(Module& module) {
  const DataLayout& dataLayout = module.getDataLayout();
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
        if (const auto* length = dyn_cast<ConstantInt>(block->getLength()))
          makeRoom(block->getRawDest(), length->getLimitedValue(), dataLayout);
      } else if (auto* store = dyn_cast<StoreInst>(&instruction);
                 store && store->getAccessType()->isSized()) {
        makeRoom(store->getPointerOperand(), dataLayout.getTypeStoreSize(store->getAccessType()),
                 dataLayout);
      }
    }
  }
}

/// The translator puts the temporaries of instructions such as OpCopyObject where they are used.
void hoistTemporaries(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (auto* slot = dyn_cast<AllocaInst>(&instruction);
          slot && !slot->isStaticAlloca() && !slot->isArrayAllocation())
        slot->moveBefore(function.getEntryBlock().begin());
}

/// The translator lists this mode beside the kernels, and the others on them.
void moveSubGroupCounts(Module& module) {
  NamedMDNode* modes = module.getNamedMetadata("spirv.ExecutionMode");
  if (!modes)
    return;
  for (const MDNode* mode : modes->operands())
    if (is_contained(
            {spv::ExecutionMode::SubgroupsPerWorkgroup,
             spv::ExecutionMode::SubgroupsPerWorkgroupId},
            spv::ExecutionMode(mdconst::extract<ConstantInt>(mode->getOperand(1))->getZExtValue())))
      mdconst::extract<Function>(mode->getOperand(0))
          ->setMetadata("reqd_num_sub_groups",
                        MDNode::get(module.getContext(), mode->getOperand(2).get()));
  modes->eraseFromParent();
}

} // namespace

void repairTranslation(Module& module) {
  moveSubGroupCounts(module);
  repairSameWidthConversions(module);
  repairLogicalVectors(module);
  growShortVariables(module);
  hoistTemporaries(module);
}

} // namespace lanewise::compiler::spirv
