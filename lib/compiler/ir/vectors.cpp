#include "compiler/ir/vectors.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise::compiler {

unsigned memberCount(const Type* aggregate) {
  return aggregate->isStructTy() ? aggregate->getStructNumElements()
                                 : aggregate->getArrayNumElements();
}

Type* widenType(Type* type, unsigned width) {
  if (type->isVoidTy())
    return type;
  if (type->isArrayTy())
    return ArrayType::get(widenType(type->getArrayElementType(), width), memberCount(type));
  if (type->isStructTy())
    return StructType::get(type->getContext(), map_to_vector(type->subtypes(), [&](Type* member) {
                             return widenType(member, width);
                           }));
  return FixedVectorType::get(type->getScalarType(), elementCount(type) * width);
}

unsigned elementCount(const Type* type) {
  return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
}

Value* slice(IRBuilderBase& builder, Value* vector, unsigned first, unsigned count) {
  return builder.CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

Value* mapSlices(IRBuilderBase& builder, ArrayRef<Value*> vectors, unsigned count,
                 function_ref<Value*(ArrayRef<Value*>)> emit) {
  SmallVector<Value*> results;
  for (unsigned first = 0; first < elementCount(vectors.front()->getType()); first += count)
    results.push_back(emit(map_to_vector(
        vectors, [&](Value* vector) { return slice(builder, vector, first, count); })));
  return concatenate(builder, results);
}

Value* concatenate(IRBuilderBase& builder, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : concatenateVectors(builder, vectors);
}

} // namespace lanewise::compiler
