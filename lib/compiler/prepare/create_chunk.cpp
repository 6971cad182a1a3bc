// Moves a kernel's body into a function with ChunkParameters.
//
// Assumes that only the kernel itself uses local memory. Leaves its arguments loaded from the
// argument block, and its local variables in scratch memory.
#include "abi/launch.h"
#include "compiler/ir/alias_scopes.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/prepare/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The size of what __lw_group_scratch() points to.
constexpr uint64_t groupScratchBytes = 8 * (abi::maxWorkGroupSize + 8);

/// Returns the size of the part of the argument block that the kernel reads.
uint64_t bindArguments(IRBuilder<>& builder, Function& kernel, const ChunkParameters& chunk,
                       const KernelState& state) {
  uint64_t end = 0;
  for (const auto [argument, offset] : zip_equal(kernel.args(), state.argumentOffsets)) {
    Type* type = argument.getType();
    Value* value = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), chunk.arguments, offset);
    if (isByValue(argument)) {
      end = std::max(end, offset + argument.getDereferenceableBytes());
      argument.replaceAllUsesWith(builder.CreateAddrSpaceCast(value, type));
      continue;
    }
    end = std::max<uint64_t>(end, offset + kernel.getDataLayout().getTypeStoreSize(type));
    const bool isLocal = type == chunk.scratch->getType();
    LoadInst* load =
        builder.CreateAlignedLoad(isLocal ? builder.getInt64Ty() : type, value,
                                  commonAlignment(Align(8), offset), argument.getName());
    if (type->isPointerTy() &&
        is_contained({GlobalSpace, ConstantSpace}, type->getPointerAddressSpace()))
      setMark(*load, Mark::Buffer);
    argument.replaceAllUsesWith(isLocal ? builder.CreatePtrAdd(chunk.scratch, load) : load);
  }
  return end;
}

void bindLocalMemory(IRBuilder<>& builder, Function& function, const ChunkParameters& chunk,
                     KernelState& state) {
  Layout& layout = state.locals;
  const DataLayout& dataLayout = function.getDataLayout();
  SmallVector<std::pair<Value*, uint64_t>> offsets;
  for (GlobalVariable* variable : localVariablesOf(function)) {
    convertUsersOfConstantsToInstructions(variable, &function);
    // A vector access should not straddle cache lines.
    const Align alignment = std::max(dataLayout.getPreferredAlign(variable), Align(64));
    offsets.emplace_back(
        variable, layout.add(dataLayout.getTypeAllocSize(variable->getValueType()), alignment));
    if (variable->hasInitializer() && !isa<UndefValue>(variable->getInitializer()))
      state.initialLocals.emplace_back(offsets.back().second, variable->getInitializer());
  }
  if (const auto calls = callsTo(function, Primitive::GroupScratch); !calls.empty()) {
    const uint64_t offset = layout.add(groupScratchBytes, Align(64));
    for (CallInst* call : calls)
      offsets.emplace_back(call, offset);
  }

  Value* start = scratchAfterArguments(builder, chunk.launch, chunk.scratch, 0, layout.alignment);
  for (const auto& [variable, offset] : offsets) {
    variable->replaceUsesWithIf(builder.CreatePtrAdd(start, builder.getInt64(offset)),
                                [&](Use& use) {
                                  const auto* user = dyn_cast<Instruction>(use.getUser());
                                  return user && user->getFunction() == &function;
                                });
    if (auto* call = dyn_cast<CallInst>(variable))
      call->eraseFromParent();
  }
  for (CallInst* call : callsTo(function, Primitive::IsLocal)) {
    IRBuilder<> here(call);
    auto distance = [&](Value* pointer) {
      return here.CreateSub(here.CreatePtrToInt(pointer, here.getInt64Ty()),
                            here.CreatePtrToInt(chunk.scratch, here.getInt64Ty()));
    };
    Value* size = here.CreateAdd(distance(start), here.getInt64(layout.bytes));
    replaceAndErase(*call, here.CreateICmpULT(distance(call->getArgOperand(0)), size));
  }
}

/// In scratch memory, the optimiser could no longer tell local variables and arguments apart.
void separateLocals(Function& kernel) {
  AccessesByObject accesses;
  for (Instruction& access : instructions(kernel))
    if (const Value* object = objectOf(access);
        isa_and_present<GlobalVariable, Argument>(object) &&
        object->getType()->getPointerAddressSpace() == LocalSpace)
      accesses[object].push_back(&access);
  declareApart(accesses);
}

} // namespace

void createChunk(KernelState& state) {
  Function& kernel = *state.function;
  separateLocals(kernel);
  LLVMContext& context = kernel.getContext();
  Function* function = Function::Create(ChunkParameters::signature(Type::getVoidTy(context)),
                                        GlobalValue::InternalLinkage, "", kernel.getParent());
  function->setDoesNotThrow();
  function->splice(function->end(), &kernel);
  function->setSubprogram(kernel.getSubprogram());

  const ChunkParameters chunk = ChunkParameters::of(*function);
  BasicBlock& entry = function->getEntryBlock();
  // An anchor, so that instructions made from constants land after what is emitted here.
  IRBuilder<> builder(&entry, entry.begin());
  Instruction* anchor = builder.Insert(new FreezeInst(builder.getFalse()));
  builder.SetInsertPoint(anchor);
  describeRecords(*function, bindArguments(builder, kernel, chunk, state));
  for (LoadInst* load : instructionsOf<LoadInst>(*function))
    if (getUnderlyingObject(load->getPointerOperand()) == chunk.arguments)
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
  bindLocalMemory(builder, *function, chunk, state);
  anchor->eraseFromParent();

  function->takeName(&kernel);
  kernel.replaceAllUsesWith(PoisonValue::get(kernel.getType()));
  kernel.eraseFromParent();
  state.function = function;
}

} // namespace lanewise::compiler
