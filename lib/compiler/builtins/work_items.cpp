// Work-item functions, barriers, address space queries and clocks.
#include "compiler/builtins/emit.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

Value* emitQuery(Builder& builder, const Call& call) {
  StringRef name = call.name;
  if (!name.consume_front("get_") || !call.type->isIntegerTy())
    return nullptr;
  if (call.arguments.size() == 1) {
    if (!is_contained({"global_id", "local_id", "group_id", "global_size", "local_size",
                       "enqueued_local_size", "num_groups", "global_offset"},
                      name))
      return nullptr;
    Value* dimension = builder.CreateZExtOrTrunc(call[0], builder.getInt32Ty());
    return builder.query(name, builder.getInt64Ty(), dimension);
  }
  if (!call.arguments.empty())
    return nullptr;
  if (name == "local_linear_id")
    return builder.query(name, builder.getInt64Ty());
  if (is_contained({"work_dim", "max_sub_group_size", "sub_group_id"}, name))
    return builder.query(name, builder.getInt32Ty());
  if (name == "sub_group_local_id")
    return builder.query("sub_group_lane", builder.getInt32Ty());
  return builder.callLibrary(call.name, {});
}

Value* emitAddressSpaceQuery(Builder& builder, const Call& call) {
  const StringRef function = StringSwitch<StringRef>(call.name)
                                 .Case("__to_global", "toGlobal")
                                 .Case("__to_local", "toLocal")
                                 .Case("__to_private", "toPrivate")
                                 .Case("get_fence", "get_fence")
                                 .Default({});
  if (function.empty() || call.arguments.size() != 1 || !call[0]->getType()->isPointerTy())
    return nullptr;
  return builder.callLibrary(function, builder.CreateAddrSpaceCast(call[0], builder.getPtrTy(4)));
}

} // namespace

Value* emitWorkItemFunction(Builder& builder, const Call& call) {
  if (Value* result = emitQuery(builder, call))
    return builder.CreateZExtOrTrunc(result, call.type);
  if (call.name == "barrier" || call.name == "work_group_barrier")
    return builder.collective("barrier", builder.getVoidTy());
  if (call.name == "sub_group_barrier")
    return builder.collective("sub_group_barrier", builder.getVoidTy());
  if (call.name.starts_with("clock_read_") && call.type->getPrimitiveSizeInBits() == 64)
    return builder.CreateBitCast(builder.CreateIntrinsic(Intrinsic::readcyclecounter, {}),
                                 call.type);
  return emitAddressSpaceQuery(builder, call);
}

} // namespace lanewise::compiler::builtins
