#include "compiler/vectorize/lane_addresses.h"

#include "compiler/analysis/value_range.h"
#include "compiler/target/target.h"
#include "compiler/target/transpose.h"
#include "compiler/vectorize/wideners.h"

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Whether memory still holds what `load` read, at the builder's position.
bool isFresh(const LoadInst& load, const IRBuilderBase& builder) {
  return load.isSimple() && load.getParent() == builder.GetInsertBlock() &&
         none_of(
             make_range(load.getIterator(), BasicBlock::const_iterator(builder.GetInsertPoint())),
             [](const Instruction& later) { return later.mayWriteToMemory(); });
}

/// The lanes of `vector`. Each move out of a vector register is slow, so there are few or none.
SmallVector<Value*> takeApart(LaneValues& lanes, Value* vector) {
  IRBuilderBase& builder = lanes.builder;
  Type* type = vector->getType()->getScalarType();
  auto each = [&](function_ref<Value*(unsigned)> lane) {
    return map_to_vector(seq(lanes.width), lane);
  };
  if (auto* load = dyn_cast<LoadInst>(vector); load && isFresh(*load, builder))
    return each([&](unsigned lane) {
      return builder.CreateAlignedLoad(
          type, builder.CreateConstGEP1_32(type, load->getPointerOperand(), lane), Align(1));
    });
  const unsigned bits = type->getScalarSizeInBits();
  if (bits != 8 && bits != 16 && bits != 32)
    return each([&](unsigned lane) { return builder.CreateExtractElement(vector, lane); });
  const unsigned perWord = std::min(64 / bits, lanes.width);
  Value* words = builder.CreateBitCast(
      vector, FixedVectorType::get(builder.getIntNTy(perWord * bits), lanes.width / perWord));
  Value* word = nullptr;
  return each([&](unsigned lane) {
    if (lane % perWord == 0)
      word = Target::keepInRegister(builder, builder.CreateExtractElement(words, lane / perWord));
    return builder.CreateTrunc(builder.CreateLShr(word, lane % perWord * bits), type);
  });
}

} // namespace

Value* emitBase(LaneValues& lanes, const IndexedAddress& address) {
  IRBuilderBase& builder = lanes.builder;
  Value* result = builder.CreatePtrAdd(lanes.baseOf(address.root), builder.getInt(address.offset));
  for (const auto& [term, factor] : address.uniformTerms)
    result = builder.CreatePtrAdd(
        result, builder.CreateMul(builder.CreateSExt(lanes.baseOf(term), builder.getInt64Ty()),
                                  builder.getInt(factor)));
  return result;
}

Value* addressVector(LaneValues& lanes, Value* pointer) {
  const auto address = IndexedAddress::of(lanes.shapes, pointer);
  if (!address)
    return recomputeVector(lanes, pointer);
  Value* base = emitBase(lanes, *address);
  return address->at(lanes.builder, base, recomputeVector(lanes, address->index));
}

SmallVector<Value*> laneAddresses(LaneValues& lanes, Value* pointer, bool redirect) {
  IRBuilderBase& builder = lanes.builder;
  const auto address = IndexedAddress::of(lanes.shapes, pointer);
  Value* vector = recomputeVector(lanes, address ? address->index : pointer);
  if (address && vector->getType()->isIntOrIntVectorTy(64) && fitsInInt(address->index))
    vector = builder.CreateTrunc(vector, vector->getType()->getWithNewBitWidth(32));
  if (redirect) {
    Value* active = lanes.broadcast(builder.CreateExtractElement(vector, lanes.firstActiveLane()));
    vector = builder.CreateSelect(lanes.vectorOf(lanes.mask), vector, active);
  }
  SmallVector<Value*> elements = takeApart(lanes, vector);
  if (address)
    transform(elements, elements.begin(), [&, base = emitBase(lanes, *address)](Value* index) {
      return address->at(builder, base, index);
    });
  return elements;
}

Value* Butterfly::permute(LaneValues& lanes, Value* vector) const {
  if (!vector)
    return nullptr;
  IRBuilderBase& builder = lanes.builder;
  Type* type = vector->getType();
  unsigned bit = 1;
  if (const unsigned bits = type->getScalarSizeInBits(), count = lanes.target.wordsPerRegister();
      (bits == 1 || bits == 32) && lanes.target.abilities().permutesWords && lanes.width >= count) {
    Type* words = type->getWithNewType(builder.getInt32Ty());
    vector = bits == 1 ? builder.CreateSExt(vector, words) : builder.CreateBitCast(vector, words);
    Value* partners = builder.CreateXor(
        builder.CreateVectorSplat(count, builder.CreateZExtOrTrunc(flips, builder.getInt32Ty())),
        builder.CreateStepVector(FixedVectorType::get(builder.getInt32Ty(), count)));
    vector = mapSlices(builder, vector, count, [&](ArrayRef<Value*> own) {
      return lanes.target.permuteWords(builder, own[0], partners);
    });
    vector = bits == 1 ? builder.CreateIsNeg(vector) : builder.CreateBitCast(vector, type);
    bit = count;
  }
  for (; bit < lanes.width; bit *= 2) {
    const auto partners =
        map_to_vector(seq(lanes.width), [&](unsigned lane) -> int { return lane ^ bit; });
    Value* stays = builder.CreateIsNull(builder.CreateAnd(flips, bit));
    vector = builder.CreateSelect(stays, vector, builder.CreateShuffleVector(vector, partners));
  }
  return vector;
}

Butterfly emitButterfly(LaneValues& lanes, Value* pointer) {
  const IndexedAddress address = IndexedAddress::of(lanes.shapes, pointer).value();
  const auto [ids, flips] = address.butterfly(lanes.shapes).value();
  IRBuilderBase& builder = lanes.builder;
  const uint64_t low = lanes.width - 1;
  Value* first = builder.CreateXor(lanes.baseOf(ids), lanes.baseOf(flips));
  Value* lowest = builder.CreateXor(first, builder.CreateAnd(first, low));
  Value* isAligned = builder.CreateIsNull(builder.CreateAnd(lanes.baseOf(ids), low));
  return {both(builder, lanes.guardOf(ids), isAligned),
          address.at(builder, emitBase(lanes, address), lowest), lanes.baseOf(flips)};
}

} // namespace lanewise::compiler
