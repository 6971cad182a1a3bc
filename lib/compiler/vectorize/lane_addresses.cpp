#include "compiler/vectorize/lane_addresses.h"

#include "compiler/vectorize/wideners.h"

#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// An address as a scalar plus an index times a scale, which the CPU adds up itself.
struct Indexed {
  Value* base;
  /// A value of the scalar function.
  Value* index;
  uint64_t scale;
  bool isSigned;

  Value* at(IRBuilderBase& builder, Value* indices) const {
    return builder.CreateGEP(
        ArrayType::get(builder.getInt8Ty(), scale), base,
        builder.CreateIntCast(indices, indices->getType()->getWithNewBitWidth(64), isSigned));
  }
};

std::optional<Indexed> splitAddress(LaneValues& lanes, Value* pointer) {
  IRBuilderBase& builder = lanes.builder;
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  Value* root = pointer;
  while (!lanes.shapes.shapeOf(root).isUniform()) {
    auto* step = dyn_cast<GEPOperator>(root);
    if (!step ||
        !step->collectOffset(builder.GetInsertBlock()->getDataLayout(), 64, terms, constant))
      return std::nullopt;
    root = step->getPointerOperand();
  }
  auto differs = [&](const auto& term) { return !lanes.shapes.shapeOf(term.first).isUniform(); };
  if (count_if(terms, differs) != 1)
    return std::nullopt;
  auto [index, scale] = *find_if(terms, differs);
  if (!scale.isStrictlyPositive() || scale.getActiveBits() > 32)
    return std::nullopt;

  Value* base = builder.CreatePtrAdd(lanes.baseOf(root), builder.getInt(constant));
  for (const auto& term : make_filter_range(terms, std::not_fn(differs)))
    base = builder.CreatePtrAdd(
        base, builder.CreateMul(builder.CreateSExt(lanes.baseOf(term.first), builder.getInt64Ty()),
                                builder.getInt(term.second)));
  const bool isSigned = !isa<ZExtInst>(index);
  if (isa<SExtInst, ZExtInst>(index))
    index = cast<Instruction>(index)->getOperand(0);
  return Indexed{base, index, scale.getZExtValue(), isSigned};
}

} // namespace

Value* addressVector(LaneValues& lanes, Value* pointer) {
  const std::optional<Indexed> address = splitAddress(lanes, pointer);
  return address ? address->at(lanes.builder, recomputeVector(lanes, address->index))
                 : recomputeVector(lanes, pointer);
}

std::function<Value*(unsigned)> laneAddresses(LaneValues& lanes, Value* pointer, bool redirect) {
  IRBuilderBase& builder = lanes.builder;
  const std::optional<Indexed> address = splitAddress(lanes, pointer);
  Value* vector = recomputeVector(lanes, address ? address->index : pointer);
  if (redirect) {
    Value* active = lanes.broadcast(builder.CreateExtractElement(vector, lanes.firstActiveLane()));
    vector = builder.CreateSelect(lanes.vectorOf(lanes.mask), vector, active);
  }
  return [&builder, address, vector](unsigned lane) {
    Value* element = builder.CreateExtractElement(vector, lane);
    return address ? address->at(builder, element) : element;
  };
}

Value* Butterfly::permute(IRBuilderBase& builder, Value* vector) const {
  const unsigned width = vector ? elementCount(vector->getType()) : 0;
  for (unsigned bit = 1; bit < width; bit *= 2) {
    const auto partners =
        map_to_vector(seq(width), [&](unsigned lane) -> int { return lane ^ bit; });
    Value* stays = builder.CreateIsNull(builder.CreateAnd(flips, bit));
    vector = builder.CreateSelect(stays, vector, builder.CreateShuffleVector(vector, partners));
  }
  return vector;
}

std::optional<Butterfly> findButterfly(LaneValues& lanes, Value* pointer, uint64_t elementBytes) {
  using namespace PatternMatch;
  const std::optional<Indexed> address = splitAddress(lanes, pointer);
  Value* ids = nullptr;
  Value* flips = nullptr;
  if (!address || address->scale != elementBytes ||
      !match(address->index, m_Xor(m_Value(ids), m_Value(flips))))
    return std::nullopt;
  if (lanes.shapes.shapeOf(ids).isUniform())
    std::swap(ids, flips);
  const Shape shape = lanes.shapes.shapeOf(ids);
  if (!lanes.shapes.shapeOf(flips).isUniform() || shape.kind != Shape::Affine || shape.stride != 1)
    return std::nullopt;

  IRBuilderBase& builder = lanes.builder;
  const uint64_t low = lanes.width - 1;
  Value* first = builder.CreateXor(lanes.baseOf(ids), lanes.baseOf(flips));
  Value* lowest = builder.CreateXor(first, builder.CreateAnd(first, low));
  Value* isAligned = builder.CreateIsNull(builder.CreateAnd(lanes.baseOf(ids), low));
  return Butterfly{both(builder, lanes.guardOf(ids), isAligned), address->at(builder, lowest),
                   lanes.baseOf(flips)};
}

} // namespace lanewise::compiler
