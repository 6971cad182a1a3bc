#include "compiler/analysis/shape.h"

#include "compiler/analysis/value_range.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <bit>

using namespace llvm;

namespace lanewise::compiler {
namespace {

using Stride = std::optional<int64_t>;

const Transfer unrelated{Shape::varying()};

Transfer affine(Stride stride, Guard guard = Guard::None) {
  return {Shape::strided(stride), guard};
}

/// a + b * factor, wrapping.
Stride addScaled(Stride a, Stride b, uint64_t factor) {
  return a && b ? Stride(static_cast<uint64_t>(*a) + static_cast<uint64_t>(*b) * factor)
                : std::nullopt;
}

/// The rules for an instruction on scalars whose operands are all affine and not all uniform.
class AffineRules {
public:
  AffineRules(const Instruction& instruction, unsigned width, ArrayRef<Shape> operands)
      : instruction_(instruction), width_(width), operands_(operands) {}

  Transfer apply() const {
    switch (instruction_.getOpcode()) {
    case Instruction::Add:
      return affine(addScaled(stride(0), stride(1), 1));
    case Instruction::Sub:
      return affine(addScaled(stride(0), stride(1), -1));
    case Instruction::Mul:
      return product();
    case Instruction::Shl:
      return constant(1) && *constant(1) >= 0 && *constant(1) < 64
                 ? affine(addScaled(0, stride(0), uint64_t{1} << *constant(1)))
             : stride(1) == 0 ? affine(std::nullopt)
                              : unrelated;
    case Instruction::GetElementPtr:
      return address();
    case Instruction::Trunc:
    case Instruction::PtrToInt:
    case Instruction::AddrSpaceCast:
      return affine(stride(0));
    case Instruction::IntToPtr:
      return bits() == 64 ? affine(stride(0)) : unrelated;
    case Instruction::Freeze:
      return affine(stride(0));
    case Instruction::SExt:
      return extension(Guard::NoSignedWrap);
    case Instruction::ZExt:
      return extension(Guard::NoUnsignedWrap);
    case Instruction::AShr:
      return rightShift(Guard::NoSignedWrap, Guard::SignedEnds);
    case Instruction::LShr:
      return rightShift(Guard::NoUnsignedWrap, Guard::UnsignedEnds);
    case Instruction::SDiv:
      return division(0, Guard::SignedEnds);
    case Instruction::UDiv:
      return division(0, Guard::UnsignedEnds);
    case Instruction::SRem:
      return division(stride(0), Guard::SignedEnds);
    case Instruction::URem:
      return division(stride(0), Guard::UnsignedEnds);
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
      return bitwise();
    case Instruction::ICmp:
      return comparison();
    case Instruction::Select:
      return stride(0) == 0 ? affine(Shape::either(operands_[1], operands_[2]).stride) : unrelated;
    case Instruction::Call:
      return clamp();
    default:
      return unrelated;
    }
  }

private:
  Stride stride(unsigned operand) const { return operands_[operand].stride; }

  Stride constant(unsigned operand) const {
    const auto* value = dyn_cast<ConstantInt>(instruction_.getOperand(operand));
    return value ? value->getValue().trySExtValue() : std::nullopt;
  }

  unsigned bits() const {
    return instruction_.getDataLayout().getTypeSizeInBits(instruction_.getOperand(0)->getType());
  }

  /// The distance from the first lane to the last, if it is a constant well within the type.
  std::optional<uint64_t> span(unsigned operand) const {
    if (!stride(operand) || bits() < 8 || bits() > 64)
      return std::nullopt;
    const uint64_t distance =
        SaturatingMultiply<uint64_t>(AbsoluteValue(*stride(operand)), width_ - 1);
    return distance < uint64_t{1} << (bits() - 2) ? std::optional(distance) : std::nullopt;
  }

  /// The operand that is not uniform, if the other one is and the first has a span.
  std::optional<unsigned> movingOperand() const {
    const unsigned moving = stride(0) == 0 ? 1 : 0;
    return stride(1 - moving) == 0 && span(moving) ? std::optional(moving) : std::nullopt;
  }

  Transfer product() const {
    for (const unsigned side : {1U, 0U})
      if (stride(side) == 0)
        return affine(constant(side) ? addScaled(0, stride(1 - side), *constant(side))
                                     : std::nullopt);
    return unrelated;
  }

  Transfer address() const {
    Stride total = stride(0);
    unsigned operand = 1;
    for (auto step = gep_type_begin(instruction_); step != gep_type_end(instruction_);
         ++step, ++operand) {
      if (stride(operand) == 0)
        continue;
      if (!step.getOperand()->getType()->isIntegerTy(64))
        return unrelated;
      total = addScaled(total, stride(operand),
                        step.getSequentialElementStride(instruction_.getDataLayout()));
    }
    return affine(total);
  }

  /// `noWrap`, unless the first operand's range already rules a wrap out.
  Guard unlessProved(Guard noWrap) const {
    const ConstantRange range = rangeOf(instruction_.getOperand(0));
    const bool wraps =
        noWrap == Guard::NoSignedWrap ? range.isSignWrappedSet() : range.isWrappedSet();
    return span(0) && !wraps && !range.isSizeLargerThan(uint64_t{1} << (bits() - 1)) ? Guard::None
                                                                                     : noWrap;
  }

  Transfer extension(Guard noWrap) const {
    return span(0) || (!stride(0) && bits() == 32) ? affine(stride(0), unlessProved(noWrap))
                                                   : unrelated;
  }

  Transfer rightShift(Guard noWrap, Guard ends) const {
    if (stride(1) != 0)
      return unrelated;
    const Stride amount = constant(1);
    if (!amount || *amount < 0 || *amount >= bits())
      return span(0) ? affine(0, ends) : unrelated;
    if (!span(0))
      return unrelated;
    if (std::countr_zero(static_cast<uint64_t>(*stride(0))) >= *amount)
      return affine(*stride(0) >> *amount, unlessProved(noWrap));
    return *span(0) >> *amount == 0 ? affine(0, ends) : unrelated;
  }

  /// Lanes usually share a quotient, unless the divisor is known to be a few chunks at most, and
  /// no whole number of them.
  Transfer division(Stride result, Guard ends) const {
    if (stride(1) != 0 || !span(0))
      return unrelated;
    if (constant(1)) {
      const uint64_t divisor = AbsoluteValue(*constant(1));
      const uint64_t step = *span(0) + AbsoluteValue(*stride(0));
      if (divisor < (step != 0 && divisor % step == 0 ? 1 : 4) * step)
        return unrelated;
    }
    return affine(result, ends);
  }

  /// Whether `x & mask` looks like `x & (n - 1)`, and not like `x & -n` or a test of one bit. LLVM
  /// clears the bits of a constant that are known not to matter.
  bool takesRemainder(const Value* mask) const {
    using namespace PatternMatch;
    if (match(mask, m_ZExtOrSExtOrSelf(m_CombineOr(m_Add(m_Value(), m_LowBitMask()),
                                                   m_Xor(m_Value(), m_LowBitMask())))))
      return true;
    return !match(mask, m_ZExtOrSExtOrSelf(m_CombineOr(m_Sub(m_Constant(), m_Value()),
                                                       m_Shl(m_Constant(), m_Value())))) &&
           !all_of(instruction_.users(), IsaPred<ICmpInst>);
  }

  Transfer bitwise() const {
    const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction_);
    if (disjoint && disjoint->isDisjoint())
      return affine(addScaled(stride(0), stride(1), 1));
    const unsigned opcode = instruction_.getOpcode();
    if (opcode == Instruction::Xor && constant(1) == -1)
      return affine(addScaled(0, stride(0), -1));
    const std::optional<unsigned> moving = movingOperand();
    if (!moving)
      return unrelated;

    const Stride step = stride(*moving);
    const Transfer whenSet = affine(opcode == Instruction::And  ? step
                                    : opcode == Instruction::Or ? 0
                                                                : addScaled(0, step, -1),
                                    Guard::ChangingBitsSet);
    const Transfer whenClear =
        affine(opcode == Instruction::And ? 0 : step, Guard::ChangingBitsClear);
    const Stride mask = constant(1 - *moving);
    if (!mask)
      return opcode == Instruction::And && takesRemainder(instruction_.getOperand(1 - *moving))
                 ? whenSet
                 : whenClear;
    const uint64_t lowest = uint64_t{1} << std::countr_zero(static_cast<uint64_t>(*step));
    const uint64_t changing = std::bit_ceil(*span(*moving) + 1) - lowest;
    // Lanes that step unevenly are often on both sides of a mask's upper end.
    const bool isUneven = lowest != AbsoluteValue(*step);
    if (isUneven && *mask > 0 && static_cast<uint64_t>(*mask) / 8 < *span(*moving))
      return unrelated;
    const uint64_t covered = *mask & changing;
    return covered == changing ? whenSet : covered == 0 ? whenClear : unrelated;
  }

  Transfer comparison() const {
    const auto& compare = cast<ICmpInst>(instruction_);
    auto canTestWrap = [&](unsigned side) {
      return span(side) || (!stride(side) && (bits() == 32 || bits() == 64));
    };
    if (!compare.getOperand(0)->getType()->isIntegerTy() || !canTestWrap(0) || !canTestWrap(1))
      return unrelated;
    if (compare.isRelational())
      return affine(0, compare.isSigned() ? Guard::SignedEnds : Guard::UnsignedEnds);
    if (stride(0) && stride(0) == stride(1))
      return affine(0);
    return movingOperand() ? affine(0, Guard::NeverEqual) : unrelated;
  }

  /// Lanes usually are all within the bounds that they are clamped to.
  Transfer clamp() const {
    const auto* bound = dyn_cast<MinMaxIntrinsic>(&instruction_);
    if (!bound || !movingOperand())
      return unrelated;
    return affine(stride(*movingOperand()),
                  bound->isSigned() ? Guard::SignedEnds : Guard::UnsignedEnds);
  }

  const Instruction& instruction_;
  unsigned width_;
  ArrayRef<Shape> operands_;
};

std::optional<Shape> shapeOfPrimitive(const Instruction& instruction, ArrayRef<Shape> operands) {
  if (callsSharedFunction(&instruction))
    return Shape::uniform();
  switch (calledPrimitive(&instruction)) {
  case Primitive::Lane:
    return Shape::strided(1);
  case Primitive::Any:
  case Primitive::Require:
  case Primitive::Surely:
  case Primitive::FirstLane:
  case Primitive::Ballot:
  case Primitive::Barrier:
  case Primitive::Yield:
  case Primitive::SubGroupBarrier:
  case Primitive::Converge:
    return Shape::uniform();
  case Primitive::Shuffle:
    return operands[0].isUniform() || operands[1].isUniform() ? Shape::uniform() : Shape::varying();
  case Primitive::Reduce:
    return PatternMatch::match(instruction.getOperand(2), PatternMatch::m_Zero())
               ? Shape::uniform()
               : Shape::varying();
  case Primitive::Scan:
  case Primitive::Mask:
    return Shape::varying();
  default:
    return std::nullopt;
  }
}

/// Whether each work-item must do this itself, even with the same operands as the others.
bool hasEffectOfItsOwn(const Instruction& instruction) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) ||
         (isa<CallInst>(instruction) && instruction.mayWriteToMemory());
}

} // namespace

Shape Shape::either(const Shape& a, const Shape& b) {
  if (a.kind != b.kind || a.kind != Affine)
    return a.kind > b.kind ? a : b;
  return {Affine, a.stride == b.stride ? a.stride : std::nullopt, a.guessed || b.guessed};
}

Transfer transfer(const Instruction& instruction, unsigned width,
                  function_ref<Shape(const Value*)> shapeOf) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const SmallVector<Shape, 4> operands =
      map_to_vector<4>(call ? call->args() : instruction.operands(),
                       [&](const Use& operand) { return shapeOf(operand); });
  if (const std::optional<Shape> shape = shapeOfPrimitive(instruction, operands))
    return {*shape};
  if (hasEffectOfItsOwn(instruction) ||
      any_of(operands, [](const Shape& shape) { return shape.kind != Shape::Affine; }))
    return unrelated;

  const bool guessed = any_of(operands, [](const Shape& shape) { return shape.guessed; });
  Transfer result = unrelated;
  if (all_of(operands, [](const Shape& shape) { return shape.stride == 0; })) {
    // The first lane's value is computed even if the guess is wrong and that lane is inactive.
    if (!guessed || (!instruction.mayReadOrWriteMemory() && (!call || isa<IntrinsicInst>(call))))
      result = affine(0);
  } else if (instruction.getType()->isIntOrPtrTy()) {
    result = AffineRules(instruction, width, operands).apply();
    const unsigned bits = instruction.getDataLayout().getTypeSizeInBits(instruction.getType());
    Stride& stride = result.shape.stride;
    if (stride != 0 && (bits < 8 || bits > 64))
      return unrelated;
    if (stride && *stride != 0)
      stride = SignExtend64(*stride, bits);
  }
  result.shape.guessed = guessed && result.shape.kind == Shape::Affine;
  return result;
}

} // namespace lanewise::compiler
