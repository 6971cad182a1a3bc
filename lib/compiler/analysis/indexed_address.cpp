#include "compiler/analysis/indexed_address.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {

std::optional<IndexedAddress> IndexedAddress::of(const ShapeAnalysis& shapes, Value* pointer) {
  const DataLayout& dataLayout = shapes.order().blocks().front()->getDataLayout();
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  Value* root = pointer;
  while (!shapes.shapeOf(root).isUniform()) {
    auto* step = dyn_cast<GEPOperator>(root);
    if (!step || !step->collectOffset(dataLayout, 64, terms, constant))
      return std::nullopt;
    root = step->getPointerOperand();
  }
  auto differs = [&](const auto& term) { return !shapes.shapeOf(term.first).isUniform(); };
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
    if (shapes.shapeOf(own).isUniform())
      std::swap(own, shared);
    if (!shapes.shapeOf(shared).isUniform())
      break;
    terms.try_emplace(shared, 64, 0).first->second += scale;
    std::tie(index, isSigned) = std::pair(own, true);
  }
  return IndexedAddress{index, scale.getZExtValue(), isSigned, root, constant, terms.takeVector()};
}

std::optional<std::pair<Value*, Value*>>
IndexedAddress::butterfly(const ShapeAnalysis& shapes) const {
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

Value* IndexedAddress::at(IRBuilderBase& builder, Value* base, Value* indices) const {
  return builder.CreateGEP(
      ArrayType::get(builder.getInt8Ty(), scale), base,
      builder.CreateIntCast(indices, indices->getType()->getWithNewBitWidth(64), isSigned));
}

} // namespace lanewise::compiler
