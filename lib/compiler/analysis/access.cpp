#include "compiler/analysis/access.h"

#include "compiler/ir/vectors.h"
#include "compiler/target/target.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

int64_t elementBytesOf(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)->getScalarType());
}

bool hasVectorForm(const Instruction& access) {
  if (access.isAtomic())
    return false;
  Type* element = getLoadStoreType(&access)->getScalarType();
  const int64_t bytes = elementBytesOf(access);
  return !element->isAggregateType() && isPowerOf2_64(bytes) && bytes <= 8 &&
         access.getDataLayout().typeSizeEqualsStoreSize(element);
}

AccessKind affineKind(const Instruction& access, std::optional<int64_t> stride) {
  constexpr int64_t longestGappedStep = 4;
  const int64_t bytes = elementBytesOf(access);
  const int64_t count = elementCount(getLoadStoreType(&access));
  if (!stride)
    return count == 1 ? AccessKind::UnknownStride : AccessKind::Strided;
  if (stride == 0)
    return AccessKind::Uniform;
  if (stride == count * bytes)
    return AccessKind::Contiguous;
  if (stride == -count * bytes)
    return AccessKind::Reversed;
  const int64_t step = *stride / bytes;
  return isa<LoadInst>(access) && *stride % bytes == 0 && step > count && step <= longestGappedStep
             ? AccessKind::Gapped
             : AccessKind::Strided;
}

AccessKind irregularKind(const Instruction& access, const ShapeAnalysis& shapes,
                         const Target& target) {
  const auto* load = dyn_cast<LoadInst>(&access);
  const auto address = IndexedAddress::of(shapes, access.getOperand(load ? 0 : 1));
  if (!address || access.isVolatile() || elementCount(getLoadStoreType(&access)) != 1)
    return AccessKind::Scattered;
  if (load && shapes.width() >= target.wordsPerRegister() &&
      !tableEntries(*load, *address, target).empty())
    return AccessKind::Table;
  return address->scale == static_cast<uint64_t>(elementBytesOf(access)) &&
                 address->butterfly(shapes)
             ? AccessKind::Butterfly
             : AccessKind::Scattered;
}

} // namespace

std::optional<Access> Access::of(const Instruction& instruction, const ShapeAnalysis& shapes,
                                 const Target& target) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return std::nullopt;
  if (!hasVectorForm(instruction))
    return Access{AccessKind::Serial, AccessKind::Serial};
  const Shape shape = shapes.shapeOf(getLoadStorePointerOperand(&instruction));
  if (shape.kind != Shape::Affine) {
    const AccessKind kind = irregularKind(instruction, shapes, target);
    return Access{kind, kind};
  }
  const AccessKind kind = affineKind(instruction, shape.stride);
  if (shape.isExact() &&
      is_contained({AccessKind::Uniform, AccessKind::Contiguous, AccessKind::Reversed}, kind))
    return Access{kind, kind};
  return Access{kind, irregularKind(instruction, shapes, target)};
}

bool isSparse(const ShapeAnalysis& shapes, const Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return !shapes.shapeOf(instruction.getOperand(0)).isUniform();
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  if (!pointer)
    return false;
  const std::optional<int64_t> stride = shapes.shapeOf(pointer).stride;
  const int64_t bytes =
      instruction.getDataLayout().getTypeAllocSize(getLoadStoreType(&instruction));
  return !stride || std::abs(*stride) > std::max<int64_t>(bytes, 4);
}

std::optional<int64_t> advanceOf(const Value* value, const Loop& loop) {
  using namespace PatternMatch;
  if (loop.isLoopInvariant(value))
    return 0;
  const auto& instruction = *cast<Instruction>(value);
  if (const auto* phi = dyn_cast<PHINode>(value)) {
    if (phi->getParent() != loop.getHeader())
      return std::nullopt;
    const Value* next = phi->getIncomingValueForBlock(loop.getLoopLatch());
    const APInt* step = nullptr;
    return match(next, m_CombineOr(m_Add(m_Specific(phi), m_APInt(step)),
                                   m_PtrAdd(m_Specific(phi), m_APInt(step))))
               ? step->trySExtValue()
               : std::nullopt;
  }
  if (!isa<GetElementPtrInst, CastInst, BinaryOperator>(instruction) ||
      count_if(instruction.operands(),
               [&](const Value* operand) { return !loop.isLoopInvariant(operand); }) != 1)
    return std::nullopt;
  // Iterations take the place of lanes.
  return transfer(instruction, 2,
                  [&](const Value* operand) { return Shape::strided(advanceOf(operand, loop)); })
      .shape.stride;
}

bool takesNextElement(const Instruction& access, const Loop& loop) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  return pointer && AbsoluteValue(advanceOf(pointer, loop).value_or(0)) ==
                        access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
}

bool walksAlongRow(const Instruction& access, const Loop& loop, const ShapeAnalysis& shapes) {
  return isSparse(shapes, access) && takesNextElement(access, loop);
}

SmallVector<Constant*> tableEntries(const LoadInst& load, const IndexedAddress& address,
                                    const Target& target) {
  constexpr unsigned mostRegisters = 4;
  if (!target.abilities().permutesWords || !load.isSimple() || load.getType()->isVectorTy() ||
      !is_contained({8U, 16U, 32U}, load.getType()->getScalarSizeInBits()) ||
      address.offset.isNegative())
    return {};
  auto* table = dyn_cast<GlobalVariable>(address.root->stripPointerCasts());
  if (!table || !table->isConstant() || !table->hasDefinitiveInitializer() ||
      !address.uniformTerms.empty())
    return {};
  const DataLayout& dataLayout = load.getDataLayout();
  const uint64_t bytes = dataLayout.getTypeAllocSize(table->getValueType());
  if (divideCeil(bytes, address.scale) > uint64_t{mostRegisters} * target.wordsPerRegister())
    return {};
  IntegerType* bits = IntegerType::get(load.getContext(), load.getType()->getScalarSizeInBits());
  SmallVector<Constant*> entries;
  for (uint64_t offset = address.offset.urem(address.scale);
       offset + bits->getBitWidth() / 8 <= bytes; offset += address.scale) {
    Constant* entry =
        ConstantFoldLoadFromConst(table->getInitializer(), bits, APInt(64, offset), dataLayout);
    if (!isa_and_present<ConstantInt>(entry))
      return {};
    entries.push_back(ConstantInt::get(load.getContext(), entry->getUniqueInteger().zext(32)));
  }
  return entries;
}

} // namespace lanewise::compiler
