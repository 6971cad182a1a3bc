#include "compiler/analysis/linear_address.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::compiler {
namespace {

using Extension = LinearAddress::Extension;

/// Whether extending the result of `operation` is the same as extending its operands.
bool distributes(const Instruction& operation, Extension extension) {
  if (const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&operation))
    return disjoint->isDisjoint();
  return isa<OverflowingBinaryOperator>(operation) &&
         (extension == Extension::None ||
          (extension == Extension::Signed ? operation.hasNoSignedWrap()
                                          : operation.hasNoUnsignedWrap()));
}

int64_t extended(const APInt& value, Extension extension) {
  return extension == Extension::Unsigned ? value.getZExtValue() : value.getSExtValue();
}

void add(LinearAddress& address, const Value* value, Extension extension, uint64_t factor,
         unsigned depth) {
  const APInt* constant = nullptr;
  if (match(value, m_APInt(constant))) {
    address.offset =
        static_cast<uint64_t>(address.offset) + factor * extended(*constant, extension);
    return;
  }
  const auto* operation = depth < 8 ? dyn_cast<Instruction>(value) : nullptr;
  auto addOperand = [&](unsigned index, Extension inner, uint64_t scale) {
    add(address, operation->getOperand(index), inner, factor * scale, depth + 1);
  };
  if (isa_and_present<SExtInst>(operation) && extension != Extension::Unsigned)
    return addOperand(0, Extension::Signed, 1);
  if (isa_and_present<ZExtInst>(operation))
    return addOperand(0, operation->hasNonNeg() ? Extension::Signed : Extension::Unsigned, 1);
  if (operation && distributes(*operation, extension)) {
    const unsigned opcode = operation->getOpcode();
    if (opcode == Instruction::Add || opcode == Instruction::Or || opcode == Instruction::Sub) {
      addOperand(0, extension, 1);
      return addOperand(1, extension, opcode == Instruction::Sub ? -1 : 1);
    }
    if (match(operation, m_Mul(m_Value(), m_APInt(constant))))
      return addOperand(0, extension, extended(*constant, extension));
    if (match(operation, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(32))
      return addOperand(0, extension, uint64_t{1} << constant->getZExtValue());
  }
  address.terms.emplace_back(value, extension, factor);
}

} // namespace

LinearAddress decompose(const Value* pointer, const DataLayout& dataLayout) {
  LinearAddress address{pointer};
  while (const auto* step = dyn_cast<GEPOperator>(address.base)) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    if (!step->collectOffset(dataLayout, 64, indices, constant) ||
        any_of(indices, [](const auto& index) { return !index.first->getType()->isIntegerTy(64); }))
      break;
    address.offset = (constant + address.offset).getSExtValue();
    for (const auto& [index, scale] : indices)
      add(address, index, Extension::None, scale.getZExtValue(), 0);
    address.base = step->getPointerOperand();
  }
  sort(address.terms);
  return address;
}

} // namespace lanewise::compiler
