#include "compiler/vectorize/lane_addresses.h"

#include "compiler/analysis/value_range.h"
#include "compiler/target/target.h"
#include "compiler/target/transpose.h"
#include "compiler/vectorize/wideners.h"

#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The two sides of an index `ids ^ flips`.
std::optional<std::pair<Value*, Value*>> splitButterfly(const ShapeAnalysis& shapes, Value* index) {
  using namespace PatternMatch;
  Value* ids = nullptr;
  Value* flips = nullptr;
  if (!match(index, m_Xor(m_Value(ids), m_Value(flips))))
    return std::nullopt;
  if (shapes.shapeOf(ids).isUniform())
    std::swap(ids, flips);
  const Shape shape = shapes.shapeOf(ids);
  if (!shapes.shapeOf(flips).isUniform() || shape.kind != Shape::Affine || shape.stride != 1)
    return std::nullopt;
  return std::pair(ids, flips);
}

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

std::optional<IndexedAddress> IndexedAddress::of(const LaneValues& lanes, Value* pointer) {
  const DataLayout& dataLayout = lanes.builder.GetInsertBlock()->getDataLayout();
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  Value* root = pointer;
  while (!lanes.shapes.shapeOf(root).isUniform()) {
    auto* step = dyn_cast<GEPOperator>(root);
    if (!step || !step->collectOffset(dataLayout, 64, terms, constant))
      return std::nullopt;
    root = step->getPointerOperand();
  }
  auto differs = [&](const auto& term) { return !lanes.shapes.shapeOf(term.first).isUniform(); };
  if (count_if(terms, differs) != 1)
    return std::nullopt;
  auto [index, scale] = *find_if(terms, differs);
  if (!scale.isStrictlyPositive() || scale.getActiveBits() > 32)
    return std::nullopt;

  terms.erase(index);
  bool isSigned = !isa<ZExtInst>(index);
  const bool isNatural = isSigned || cast<ZExtInst>(index)->hasNonNeg();
  if (isa<SExtInst, ZExtInst>(index))
    index = cast<Instruction>(index)->getOperand(0);
  // Accesses to one column of several rows can then share the work of taking the index apart.
  using namespace PatternMatch;
  for (Value *own = nullptr, *shared = nullptr;
       isNatural && match(index, m_NSWAddLike(m_Value(own), m_Value(shared)));) {
    if (lanes.shapes.shapeOf(own).isUniform())
      std::swap(own, shared);
    if (!lanes.shapes.shapeOf(shared).isUniform())
      break;
    terms.try_emplace(shared, 64, 0).first->second += scale;
    std::tie(index, isSigned) = std::pair(own, true);
  }
  return IndexedAddress{index, scale.getZExtValue(), isSigned, root, constant, terms.takeVector()};
}

Value* IndexedAddress::base(LaneValues& lanes) const {
  IRBuilderBase& builder = lanes.builder;
  Value* result = builder.CreatePtrAdd(lanes.baseOf(root), builder.getInt(offset));
  for (const auto& [term, factor] : uniformTerms)
    result = builder.CreatePtrAdd(
        result, builder.CreateMul(builder.CreateSExt(lanes.baseOf(term), builder.getInt64Ty()),
                                  builder.getInt(factor)));
  return result;
}

Value* IndexedAddress::at(IRBuilderBase& builder, Value* base, Value* indices) const {
  return builder.CreateGEP(
      ArrayType::get(builder.getInt8Ty(), scale), base,
      builder.CreateIntCast(indices, indices->getType()->getWithNewBitWidth(64), isSigned));
}

Value* addressVector(LaneValues& lanes, Value* pointer) {
  const auto address = IndexedAddress::of(lanes, pointer);
  if (!address)
    return recomputeVector(lanes, pointer);
  Value* base = address->base(lanes);
  return address->at(lanes.builder, base, recomputeVector(lanes, address->index));
}

SmallVector<Value*> laneAddresses(LaneValues& lanes, Value* pointer, bool redirect) {
  IRBuilderBase& builder = lanes.builder;
  const auto address = IndexedAddress::of(lanes, pointer);
  Value* vector = recomputeVector(lanes, address ? address->index : pointer);
  if (address && vector->getType()->isIntOrIntVectorTy(64) && fitsInInt(address->index))
    vector = builder.CreateTrunc(vector, vector->getType()->getWithNewBitWidth(32));
  if (redirect) {
    Value* active = lanes.broadcast(builder.CreateExtractElement(vector, lanes.firstActiveLane()));
    vector = builder.CreateSelect(lanes.vectorOf(lanes.mask), vector, active);
  }
  SmallVector<Value*> elements = takeApart(lanes, vector);
  if (address)
    transform(elements, elements.begin(), [&, base = address->base(lanes)](Value* index) {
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
  if (const unsigned bits = type->getScalarSizeInBits(), count = lanes.target.vectorBits() / 32;
      (bits == 1 || bits == 32) && count > 4 && lanes.width >= count) {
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

bool isButterfly(const LaneValues& lanes, Value* pointer, uint64_t elementBytes) {
  const auto address = IndexedAddress::of(lanes, pointer);
  return address && address->scale == elementBytes && splitButterfly(lanes.shapes, address->index);
}

Butterfly emitButterfly(LaneValues& lanes, Value* pointer) {
  const IndexedAddress address = IndexedAddress::of(lanes, pointer).value();
  const auto [ids, flips] = splitButterfly(lanes.shapes, address.index).value();
  IRBuilderBase& builder = lanes.builder;
  const uint64_t low = lanes.width - 1;
  Value* first = builder.CreateXor(lanes.baseOf(ids), lanes.baseOf(flips));
  Value* lowest = builder.CreateXor(first, builder.CreateAnd(first, low));
  Value* isAligned = builder.CreateIsNull(builder.CreateAnd(lanes.baseOf(ids), low));
  return {both(builder, lanes.guardOf(ids), isAligned),
          address.at(builder, address.base(lanes), lowest), lanes.baseOf(flips)};
}

} // namespace lanewise::compiler
