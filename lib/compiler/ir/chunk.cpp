#include "compiler/ir/chunk.h"

#include "abi/launch.h"
#include "compiler/ir/kernel_state.h"
#include "compiler/ir/primitives.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace lanewise::compiler {

ChunkParameters ChunkParameters::of(Function& function) {
  auto next = [argument = function.arg_begin()]() mutable -> Value* { return argument++; };
  auto three = [&] { return Value3{next(), next(), next()}; };
  return {next(),  next(),  next(),  next(),  next(), next(),
          three(), three(), three(), three(), next()};
}

FunctionType* ChunkParameters::signature(Type* result) {
  LLVMContext& context = result->getContext();
  SmallVector<Type*> types(6, PointerType::get(context, PrivateSpace));
  types[2] = PointerType::get(context, LocalSpace);
  types.append(12, Type::getInt64Ty(context));
  types.push_back(Type::getInt32Ty(context));
  return FunctionType::get(result, types, false);
}

SmallVector<Value*> ChunkParameters::list() const {
  SmallVector<Value*> values{arguments, launch, scratch, state, sharedIn, sharedOut};
  for (const Value3& three : {group, size, local, global})
    append_range(values, three);
  values.push_back(count);
  return values;
}

ChunkParameters ChunkParameters::forRow(IRBuilderBase& builder, const KernelState& kernel,
                                        Value* row) const {
  ChunkParameters result = *this;
  for (Value3* ids : {&result.local, &result.global}) {
    Value*& id = (*ids)[kernel.form.rowDimension];
    id = builder.CreateAdd(id, row);
  }
  result.state = builder.CreatePtrAdd(
      state, builder.CreateMul(row, builder.getInt64(kernel.chunk.paddedBytes())));
  return result;
}

bool isChunk(const Function& function) {
  return function.getFunctionType() == ChunkParameters::signature(function.getReturnType());
}

bool isPrivate(const Value* pointer) {
  const Value* object = getUnderlyingObject(pointer, /*MaxLookup=*/32);
  if (const auto* argument = dyn_cast<Argument>(object)) {
    auto& function = const_cast<Function&>(*argument->getParent());
    return isChunk(function) && argument == ChunkParameters::of(function).state;
  }
  return isa<AllocaInst>(object);
}

void describeRecords(Function& function, uint64_t argumentBytes) {
  auto describe = [&](unsigned index, uint64_t bytes, uint64_t alignment) {
    AttrBuilder attributes(function.getContext());
    attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
    attributes.addDereferenceableAttr(bytes).addAlignmentAttr(alignment);
    function.addParamAttrs(index, attributes);
  };
  describe(0, argumentBytes, 8);
  describe(1, sizeof(abi::Launch), alignof(abi::Launch));
}

LoadInst* loadLaunchField(IRBuilderBase& builder, Value* launch, size_t offset, unsigned index) {
  LoadInst* load = builder.CreateLoad(
      builder.getInt64Ty(), builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), launch,
                                                               offset + index * sizeof(uint64_t)));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

Value* scratchAfterArguments(IRBuilderBase& builder, Value* launch, Value* scratch, uint64_t offset,
                             Align alignment) {
  Value* start = builder.CreatePtrAdd(
      scratch,
      builder.CreateAdd(loadLaunchField(builder, launch, offsetof(abi::Launch, localArgumentBytes)),
                        builder.getInt64(alignTo(offset, abi::maxAlignment))));
  if (alignment <= abi::maxAlignment)
    return start;
  Value* padding = builder.CreateNeg(builder.CreatePtrToInt(start, builder.getInt64Ty()));
  return builder.CreatePtrAdd(start, builder.CreateAnd(padding, alignment.value() - 1));
}

} // namespace lanewise::compiler
