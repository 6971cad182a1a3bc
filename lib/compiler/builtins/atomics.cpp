// Atomic functions of OpenCL 1 and of C11, and fences.
//
// An atomic operation ignores its memory scope and is atomic for the whole machine: programs name
// a narrower scope than they rely on, and the pointer's address space says more.
#include "compiler/builtins/emit.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

/// Translates a memory_order argument.
AtomicOrdering orderingOf(Value* order) {
  const auto* constant = dyn_cast<ConstantInt>(order);
  switch (constant ? constant->getZExtValue() : ~0ull) {
  case 0:
    return AtomicOrdering::Monotonic;
  case 2:
    return AtomicOrdering::Acquire;
  case 3:
    return AtomicOrdering::Release;
  case 4:
    return AtomicOrdering::AcquireRelease;
  default:
    return AtomicOrdering::SequentiallyConsistent;
  }
}

Align alignmentOf(Type* type) {
  return Align(type->isPointerTy() ? 8 : type->getPrimitiveSizeInBits() / 8);
}

AtomicRMWInst::BinOp operationFor(StringRef name, bool isFloat, bool isSigned) {
  using RMW = AtomicRMWInst;
  return StringSwitch<RMW::BinOp>(name)
      .Cases({"xchg", "exchange"}, RMW::Xchg)
      .Case("add", isFloat ? RMW::FAdd : RMW::Add)
      .Case("sub", isFloat ? RMW::FSub : RMW::Sub)
      .Case("min", isFloat    ? RMW::FMin
                   : isSigned ? RMW::Min
                              : RMW::UMin)
      .Case("max", isFloat    ? RMW::FMax
                   : isSigned ? RMW::Max
                              : RMW::UMax)
      .Case("and", RMW::And)
      .Case("or", RMW::Or)
      .Case("xor", RMW::Xor)
      .Default(RMW::BAD_BINOP);
}

/// Returns the old value and whether it was replaced.
std::pair<Value*, Value*> compareExchange(Builder& builder, Value* pointer, Value* expected,
                                          Value* desired, AtomicOrdering success,
                                          AtomicOrdering failure) {
  Type* type = desired->getType();
  if (type->isFloatingPointTy()) {
    expected = builder.bitsOf(expected);
    desired = builder.bitsOf(desired);
  }
  if (!AtomicCmpXchgInst::isValidFailureOrdering(failure))
    failure = AtomicOrdering::SequentiallyConsistent;
  Value* pair =
      builder.CreateAtomicCmpXchg(pointer, expected, desired, alignmentOf(type), success, failure);
  Value* old = builder.CreateBitCast(builder.CreateExtractValue(pair, 0), type);
  return {old, builder.CreateExtractValue(pair, 1)};
}

Value* load(Builder& builder, Value* pointer, Type* type, AtomicOrdering ordering) {
  LoadInst* load = builder.CreateAlignedLoad(type, pointer, alignmentOf(type));
  const bool isValid = ordering == AtomicOrdering::Monotonic || ordering == AtomicOrdering::Acquire;
  load->setAtomic(isValid ? ordering : AtomicOrdering::SequentiallyConsistent);
  return load;
}

Value* store(Builder& builder, Value* pointer, Value* value, AtomicOrdering ordering) {
  StoreInst* store = builder.CreateAlignedStore(value, pointer, alignmentOf(value->getType()));
  const bool isValid = ordering == AtomicOrdering::Monotonic || ordering == AtomicOrdering::Release;
  store->setAtomic(isValid ? ordering : AtomicOrdering::SequentiallyConsistent);
  return store;
}

Value* emitFence(Builder& builder, const Call& call) {
  if (call.is("mem_fence", 1) || call.is("read_mem_fence", 1) || call.is("write_mem_fence", 1))
    return builder.CreateFence(AtomicOrdering::AcquireRelease);
  if (!call.is("atomic_work_item_fence", 3))
    return nullptr;
  const AtomicOrdering ordering = orderingOf(call[1]);
  if (ordering == AtomicOrdering::Monotonic)
    return call[0];
  // One thread runs a whole work-group. These are the scopes work-item, work-group and sub-group.
  const auto* scope = dyn_cast<ConstantInt>(call[2]);
  const bool isInGroup = scope && is_contained({0u, 1u, 4u}, scope->getZExtValue());
  return builder.CreateFence(ordering, isInGroup ? SyncScope::SingleThread : SyncScope::System);
}

} // namespace

Value* emitAtomic(Builder& builder, const Call& call) {
  if (Value* fence = emitFence(builder, call))
    return fence;
  StringRef name = call.name;
  if (!(name.consume_front("atomic_") || name.consume_front("atom_")) || call.arguments.empty() ||
      !call[0]->getType()->isPointerTy())
    return nullptr;
  const bool isExplicit = name.consume_back("_explicit");
  const bool isC11 = name.consume_front("fetch_") || name == "exchange";
  const size_t count = call.arguments.size();
  const auto ordering = [&](size_t index) {
    return isExplicit && index < count ? orderingOf(call[index])
                                       : AtomicOrdering::SequentiallyConsistent;
  };
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  Value* pointer = call[0];

  if (name == "load")
    return load(builder, pointer, call.type, ordering(1));
  if (name == "flag_clear")
    return store(builder, pointer, builder.getInt32(0), ordering(1));
  if (name == "flag_test_and_set") {
    Value* old = builder.CreateAtomicRMW(AtomicRMWInst::Xchg, pointer, builder.getInt32(1),
                                         Align(4), ordering(1));
    return builder.CreateZExt(builder.CreateIsNotNull(old), call.type);
  }
  if (name == "inc" || name == "dec")
    return builder.CreateAtomicRMW(name == "inc" ? AtomicRMWInst::Add : AtomicRMWInst::Sub, pointer,
                                   ConstantInt::get(call.type, 1), alignmentOf(call.type), relaxed);
  if (count < 2)
    return nullptr;
  if (name == "init")
    return store(builder, pointer, call[1], relaxed);
  if (name == "store")
    return store(builder, pointer, call[1], ordering(2));
  if (name == "cmpxchg" && count == 3)
    return compareExchange(builder, pointer, call[1], call[2], relaxed, relaxed).first;
  if (name.starts_with("compare_exchange_") && count >= 3) {
    Value* expected = builder.CreateLoad(call[2]->getType(), call[1]);
    const auto [old, wasEqual] =
        compareExchange(builder, pointer, expected, call[2], ordering(3), ordering(4));
    // After a success `*expected` may be another work-item's already, or the word itself.
    Instruction* rest = &*builder.GetInsertPoint();
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateNot(wasEqual), rest, /*Unreachable=*/false));
    builder.CreateStore(old, call[1]);
    builder.SetInsertPoint(rest);
    return builder.CreateZExt(wasEqual, call.type);
  }
  Type* type = call[1]->getType();
  const auto operation = operationFor(name, type->isFloatingPointTy(), call.parameter(0).isSigned);
  if (operation == AtomicRMWInst::BAD_BINOP)
    return nullptr;
  return builder.CreateAtomicRMW(operation, pointer, call[1], alignmentOf(type),
                                 isC11 ? ordering(2) : relaxed);
}

} // namespace lanewise::compiler::builtins
