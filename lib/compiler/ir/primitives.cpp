#include "compiler/ir/primitives.h"
#include "compiler/ir/marks.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

enum class Family { DimensionQuery, Query, LaneQuery, RegionEnd, SubGroup, Steering };

struct Row {
  /// What follows `__lw_`. After a final underscore comes a type.
  StringLiteral name;
  Primitive primitive;
  Family family;
};

constexpr Row table[] = {
    {"global_id", Primitive::GlobalId, Family::DimensionQuery},
    {"local_id", Primitive::LocalId, Family::DimensionQuery},
    {"group_id", Primitive::GroupId, Family::DimensionQuery},
    {"global_size", Primitive::GlobalSize, Family::DimensionQuery},
    {"local_size", Primitive::LocalSize, Family::DimensionQuery},
    {"enqueued_local_size", Primitive::EnqueuedLocalSize, Family::DimensionQuery},
    {"num_groups", Primitive::NumGroups, Family::DimensionQuery},
    {"global_offset", Primitive::GlobalOffset, Family::DimensionQuery},
    {"local_linear_id", Primitive::LocalLinearId, Family::Query},
    {"work_dim", Primitive::WorkDim, Family::Query},
    {"host", Primitive::Host, Family::Query},
    {"bounds", Primitive::Bounds, Family::Query},
    {"group_scratch", Primitive::GroupScratch, Family::Query},
    {"is_local", Primitive::IsLocal, Family::Query},
    {"is_private", Primitive::IsPrivate, Family::LaneQuery},
    {"max_sub_group_size", Primitive::MaxSubGroupSize, Family::LaneQuery},
    {"sub_group_id", Primitive::SubGroupId, Family::LaneQuery},
    {"sub_group_lane", Primitive::SubGroupLane, Family::LaneQuery},
    {"lane", Primitive::Lane, Family::LaneQuery},
    {"barrier", Primitive::Barrier, Family::RegionEnd},
    {"yield", Primitive::Yield, Family::RegionEnd},
    {"sub_group_barrier", Primitive::SubGroupBarrier, Family::SubGroup},
    {"converge", Primitive::Converge, Family::SubGroup},
    {"ballot", Primitive::Ballot, Family::SubGroup},
    {"shuffle_", Primitive::Shuffle, Family::SubGroup},
    {"reduce_", Primitive::Reduce, Family::SubGroup},
    {"scan_", Primitive::Scan, Family::SubGroup},
    {"any", Primitive::Any, Family::Steering},
    {"surely", Primitive::Surely, Family::Steering},
    {"first_lane", Primitive::FirstLane, Family::Steering},
    {"require", Primitive::Require, Family::Steering},
    {"append", Primitive::Append, Family::Steering},
    {"mask", Primitive::Mask, Family::Steering},
};

bool isIn(Primitive primitive, std::initializer_list<Family> families) {
  return primitive != Primitive::None && any_of(table, [&](const Row& row) {
           return row.primitive == primitive && is_contained(families, row.family);
         });
}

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
  const Row* found = find_if(table, [&](const Row& row) {
    return row.name.ends_with("_") ? name.starts_with(row.name) : name == row.name;
  });
  return found == std::end(table) ? Primitive::None : found->primitive;
}

bool takesDimension(Primitive primitive) {
  return isIn(primitive, {Family::DimensionQuery});
}

bool isQuery(Primitive primitive) {
  return isIn(primitive, {Family::DimensionQuery, Family::Query, Family::LaneQuery});
}

bool endsRegion(Primitive primitive) {
  return isIn(primitive, {Family::RegionEnd});
}

bool isSubGroupOperation(Primitive primitive) {
  return isIn(primitive, {Family::SubGroup});
}

bool steersLanes(Primitive primitive) {
  return isIn(primitive, {Family::Steering});
}

bool isTiedToLane(Primitive primitive) {
  return isIn(primitive,
              {Family::LaneQuery, Family::RegionEnd, Family::SubGroup, Family::Steering});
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

bool isSelfContained(ArrayRef<BasicBlock*> blocks) {
  return all_of(blocks, [](const BasicBlock* block) {
    return none_of(*block, [](const Instruction& instruction) {
      return calledPrimitive(&instruction) != Primitive::None || callsSharedFunction(&instruction);
    });
  });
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

CallInst* createQuery(IRBuilderBase& builder, Primitive query, unsigned dimension) {
  const Row* row = find_if(table, [&](const Row& each) { return each.primitive == query; });
  return createCall(builder, ("__lw_" + row->name).str(), builder.getInt64Ty(),
                    builder.getInt32(dimension));
}

Value* answerByDimension(IRBuilderBase& builder, const CallInst& call,
                         function_ref<Value*(unsigned)> answer) {
  const bool isSize = is_contained({Primitive::GlobalSize, Primitive::LocalSize,
                                    Primitive::EnqueuedLocalSize, Primitive::NumGroups},
                                   calledPrimitive(&call));
  Value* dimension = call.getArgOperand(0);
  Value* result = builder.getInt64(isSize ? 1 : 0);
  if (const auto* known = dyn_cast<ConstantInt>(dimension))
    return known->getZExtValue() < 3 ? answer(known->getZExtValue()) : result;
  for (unsigned candidate = 0; candidate < 3; ++candidate) {
    Value* value = answer(candidate);
    result = builder.CreateSelect(builder.CreateICmpEQ(dimension, builder.getInt32(candidate)),
                                  value, result);
  }
  return result;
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

// LLVM's passes vectorise and scalarise only intrinsics of their own, and linking the built-ins
// leaves no other llvm.pow. The fence keeps the optimiser from computing it to other bits.
Value* createRootEstimate(IRBuilderBase& builder, Value* x) {
  Value* exponent =
      builder.CreateArithmeticFence(ConstantFP::get(x->getType(), -0.5), x->getType());
  return builder.CreateBinaryIntrinsic(Intrinsic::pow, x, exponent);
}

bool isRootEstimate(const CallInst& call) {
  return call.getIntrinsicID() == Intrinsic::pow && call.getType()->getScalarSizeInBits() <= 64;
}

SmallVector<CallInst*> callsTo(Function& function, Primitive primitive) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function))
    if (calledPrimitive(&instruction) == primitive)
      calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

} // namespace lanewise::compiler
