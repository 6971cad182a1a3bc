#include "compiler/target/transpose.h"

#include "compiler/target/target.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Alternates runs of `run` elements from the low or high half of each block of `a` and `b`.
Value* unpack(IRBuilderBase& builder, Value* a, Value* b, unsigned side, unsigned run, bool high) {
  const unsigned count = elementCount(a->getType());
  SmallVector<int> indices;
  for (unsigned index = 0; index < count; ++index) {
    const unsigned position = index % side;
    indices.push_back(index - position + (high ? side / 2 : 0) + position / (2 * run) * run +
                      position % run + (position / run % 2) * count);
  }
  return builder.CreateShuffleVector(a, b, indices);
}

/// Transposes the 2x2 or 4x4 matrix that each block of the rows forms.
SmallVector<Value*> transposeBlocks(IRBuilderBase& builder, ArrayRef<Value*> rows) {
  const unsigned side = rows.size();
  SmallVector<Value*> pairs;
  for (unsigned row = 0; row < side; row += 2)
    for (const bool high : {false, true})
      pairs.push_back(unpack(builder, rows[row], rows[row + 1], side, 1, high));
  if (side == 2)
    return pairs;
  SmallVector<Value*> columns;
  for (const unsigned half : {0U, 1U})
    for (const bool high : {false, true})
      columns.push_back(unpack(builder, pairs[half], pairs[half + 2], side, 2, high));
  return columns;
}

struct Geometry {
  /// The lanes of one register.
  unsigned lanes;
  /// The elements of one block, or 0 if transposing blocks doesn't apply.
  unsigned side;
};

Geometry geometryOf(const Target& target, unsigned width, const Type* type, unsigned count) {
  const unsigned bits = type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits();
  const unsigned perRegister = std::min<unsigned>(
      width, target.vectorBits() / std::clamp<unsigned>(PowerOf2Ceil(bits), 8, 64));
  const unsigned blockBits = target.abilities().blockBits;
  const unsigned side = blockBits / std::min(bits, blockBits);
  const bool applies = (bits == 32 || bits == 64) && count % side == 0 && perRegister >= side;
  return {perRegister, applies ? side : 0};
}

} // namespace

SmallVector<Value*> splitElements(IRBuilderBase& builder, const Target& target, Value* wide,
                                  unsigned count) {
  const unsigned width = elementCount(wide->getType()) / count;
  if (isa<Constant>(wide)) {
    return map_to_vector(seq(count), [&](unsigned element) {
      return builder.CreateShuffleVector(wide, createStrideMask(element, count, width));
    });
  }
  const auto [perRegister, side] = geometryOf(target, width, wide->getType(), count);
  SmallVector<SmallVector<Value*>> registers(count);
  for (unsigned first = 0; first < width; first += perRegister) {
    if (side == 0) {
      Value* group = slice(builder, wide, first * count, perRegister * count);
      for (unsigned element = 0; element < count; ++element)
        registers[element].push_back(
            builder.CreateShuffleVector(group, createStrideMask(element, count, perRegister)));
      continue;
    }
    for (unsigned element = 0; element < count; element += side) {
      SmallVector<Value*> rows;
      for (unsigned row = 0; row < side; ++row) {
        SmallVector<int> indices;
        for (unsigned lane = first + row; lane < first + perRegister; lane += side)
          append_range(indices, createSequentialMask(lane * count + element, side, 0));
        rows.push_back(builder.CreateShuffleVector(wide, indices));
      }
      for (const auto [offset, column] : enumerate(transposeBlocks(builder, rows)))
        registers[element + offset].push_back(column);
    }
  }
  return map_to_vector(registers,
                       [&](ArrayRef<Value*> parts) { return concatenate(builder, parts); });
}

Value* joinElements(IRBuilderBase& builder, const Target& target, ArrayRef<Value*> elements) {
  const unsigned width = elementCount(elements.front()->getType());
  const unsigned count = elements.size();
  const auto [perRegister, side] = geometryOf(target, width, elements.front()->getType(), count);
  SmallVector<Value*> groups;
  for (unsigned first = 0; first < width; first += perRegister) {
    SmallVector<Value*> parts = map_to_vector(
        elements, [&](Value* element) { return slice(builder, element, first, perRegister); });
    SmallVector<int, 16> indices = createInterleaveMask(perRegister, count);
    if (side != 0) {
      for (unsigned element = 0; element < count; element += side)
        copy(transposeBlocks(builder, ArrayRef(parts).slice(element, side)),
             parts.begin() + element);
      for (const auto [position, index] : enumerate(indices)) {
        const unsigned lane = position / count;
        const unsigned element = position % count;
        index = (element / side * side + lane % side) * perRegister + lane / side * side +
                element % side;
      }
    }
    groups.push_back(builder.CreateShuffleVector(concatenate(builder, parts), indices));
  }
  return concatenate(builder, groups);
}

unsigned elementsPerStretch(const Target& target, uint64_t elementBytes) {
  const unsigned words = target.abilities().stretchWords;
  return std::min<uint64_t>(4 * words / elementBytes, words);
}

Value* pickWords(IRBuilderBase& builder, const Target& target, Value* words, Value* indices) {
  const unsigned count = std::min(elementCount(indices->getType()), target.wordsPerRegister());
  return mapSlices(builder, indices, count, [&](ArrayRef<Value*> own) {
    auto pickFrom = [&](unsigned first) {
      return target.permuteWords(builder, slice(builder, words, first, count), own[0]);
    };
    Value* result = pickFrom(0);
    for (unsigned first = count; first < elementCount(words->getType()); first += count) {
      Value* later = builder.CreateICmpSGE(own[0], ConstantInt::get(own[0]->getType(), first));
      result = builder.CreateSelect(later, pickFrom(first), result);
    }
    return result;
  });
}

} // namespace lanewise::compiler
