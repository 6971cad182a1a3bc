#include "compiler/ir/primitives.h"
#include "compiler/ir/marks.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

CallInst* createCall(IRBuilderBase& builder, StringRef name, Type* result,
                     ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](Value* value) { return value->getType(); });
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(result, types, false));
  describePrimitive(*cast<Function>(callee.getCallee()));
  return builder.CreateCall(callee, arguments);
}

} // namespace

Primitive primitiveOf(const Function& function) {
  StringRef name = function.getName();
  if (!function.isDeclaration() || !name.consume_front("__lw_"))
    return Primitive::None;
  return StringSwitch<Primitive>(name)
      .Case("global_id", Primitive::GlobalId)
      .Case("local_id", Primitive::LocalId)
      .Case("group_id", Primitive::GroupId)
      .Case("global_size", Primitive::GlobalSize)
      .Case("local_size", Primitive::LocalSize)
      .Case("enqueued_local_size", Primitive::EnqueuedLocalSize)
      .Case("num_groups", Primitive::NumGroups)
      .Case("global_offset", Primitive::GlobalOffset)
      .Case("local_linear_id", Primitive::LocalLinearId)
      .Case("work_dim", Primitive::WorkDim)
      .Case("host", Primitive::Host)
      .Case("bounds", Primitive::Bounds)
      .Case("group_scratch", Primitive::GroupScratch)
      .Case("is_local", Primitive::IsLocal)
      .Case("is_private", Primitive::IsPrivate)
      .Case("max_sub_group_size", Primitive::MaxSubGroupSize)
      .Case("sub_group_id", Primitive::SubGroupId)
      .Case("sub_group_lane", Primitive::SubGroupLane)
      .Case("lane", Primitive::Lane)
      .Case("barrier", Primitive::Barrier)
      .Case("yield", Primitive::Yield)
      .Case("sub_group_barrier", Primitive::SubGroupBarrier)
      .Case("converge", Primitive::Converge)
      .Case("ballot", Primitive::Ballot)
      .StartsWith("shuffle_", Primitive::Shuffle)
      .StartsWith("reduce_", Primitive::Reduce)
      .StartsWith("scan_", Primitive::Scan)
      .Case("any", Primitive::Any)
      .Case("surely", Primitive::Surely)
      .Case("first_lane", Primitive::FirstLane)
      .Case("require", Primitive::Require)
      .Case("append", Primitive::Append)
      .Case("mask", Primitive::Mask)
      .Default(Primitive::None);
}

Primitive calledPrimitive(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee ? primitiveOf(*callee) : Primitive::None;
}

bool callsSharedFunction(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && hasMark(*callee, FunctionMark::Shared);
}

void describePrimitive(Function& declaration) {
  const Primitive primitive = primitiveOf(declaration);
  declaration.setAttributes({});
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  if (isQuery(primitive)) {
    declaration.setDoesNotAccessMemory();
    declaration.setSpeculatable();
    return;
  }
  declaration.setConvergent();
  if (!endsRegion(primitive) &&
      !is_contained({Primitive::SubGroupBarrier, Primitive::Append}, primitive))
    declaration.setOnlyAccessesInaccessibleMemory();
}

CallInst* createLane(IRBuilderBase& builder, unsigned width) {
  CallInst* lane = createCall(builder, "__lw_lane", builder.getInt32Ty(), {});
  lane->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, width)));
  return lane;
}

CallInst* createGlobalId(IRBuilderBase& builder, unsigned dimension) {
  return createCall(builder, "__lw_global_id", builder.getInt64Ty(), builder.getInt32(dimension));
}

CallInst* createBoundsRecord(IRBuilderBase& builder) {
  return createCall(builder, "__lw_bounds", builder.getPtrTy(), {});
}

CallInst* createYield(IRBuilderBase& builder) {
  return createCall(builder, "__lw_yield", builder.getVoidTy(), {});
}

CallInst* createAny(IRBuilderBase& builder, Value* predicate) {
  return createCall(builder, "__lw_any", builder.getInt1Ty(), predicate);
}

CallInst* createSurely(IRBuilderBase& builder, Value* predicate) {
  return createCall(builder, "__lw_surely", builder.getInt1Ty(), predicate);
}

CallInst* createRequire(IRBuilderBase& builder, Value* predicate) {
  return createCall(builder, "__lw_require", builder.getVoidTy(), predicate);
}

CallInst* createFirstLane(IRBuilderBase& builder, Value* value) {
  return createCall(builder, "__lw_first_lane", builder.getInt64Ty(), value);
}

CallInst* createActiveLanes(IRBuilderBase& builder) {
  return createCall(builder, "__lw_ballot", builder.getInt32Ty(), builder.getTrue());
}

CallInst* createAppend(IRBuilderBase& builder, Value* address, Value* word) {
  return createCall(builder, "__lw_append", builder.getVoidTy(), {address, word});
}

CallInst* createMask(IRBuilderBase& builder, Value* predicate) {
  return createCall(builder, "__lw_mask", builder.getVoidTy(), predicate);
}

SmallVector<CallInst*> callsTo(Function& function, Primitive primitive) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function))
    if (calledPrimitive(&instruction) == primitive)
      calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

} // namespace lanewise::compiler
