// Gives specialisation constants their values, and computes OpSpecConstantOp and OpSizeOf.
//
// The translator folds few of those operations, and can't use their results as the length of an
// array. Leaves plain constants, and OpSpecConstantOp only where it works on addresses.
#include "compiler/spirv/passes.h"
#include "compiler/spirv/rewriter.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace lanewise::compiler::spirv {
namespace {

using enum spv::Op;

/// The most members that one instruction can list.
constexpr uint64_t longestComposite = 0xfffc;
constexpr auto nearest = APFloat::rmNearestTiesToEven;

/// What is undefined gives some value.
std::optional<APInt> foldIntegers(spv::Op opcode, const APInt& a, const APInt& other) {
  const APInt b = other.zextOrTrunc(a.getBitWidth());
  const APInt divisor = b.isZero() ? b + 1 : b;
  auto truth = [](bool holds) { return APInt(1, holds); };
  switch (opcode) {
  case OpSNegate:
    return -a;
  case OpNot:
  case OpLogicalNot:
    return ~a;
  case OpIAdd:
    return a + b;
  case OpISub:
    return a - b;
  case OpIMul:
    return a * b;
  case OpUDiv:
    return a.udiv(divisor);
  case OpSDiv:
    return a.sdiv(divisor);
  case OpUMod:
    return a.urem(divisor);
  case OpSRem:
    return a.srem(divisor);
  case OpSMod:
    return a - APIntOps::RoundingSDiv(a, divisor, APInt::Rounding::DOWN) * divisor;
  case OpShiftLeftLogical:
    return a.shl(b);
  case OpShiftRightLogical:
    return a.lshr(b);
  case OpShiftRightArithmetic:
    return a.ashr(b);
  case OpBitwiseAnd:
  case OpLogicalAnd:
    return a & b;
  case OpBitwiseOr:
  case OpLogicalOr:
    return a | b;
  case OpBitwiseXor:
    return a ^ b;
  case OpIEqual:
  case OpLogicalEqual:
    return truth(a == b);
  case OpINotEqual:
  case OpLogicalNotEqual:
    return truth(a != b);
  case OpULessThan:
  case OpUGreaterThanEqual:
    return truth(a.ult(b) == (opcode == OpULessThan));
  case OpUGreaterThan:
  case OpULessThanEqual:
    return truth(a.ugt(b) == (opcode == OpUGreaterThan));
  case OpSLessThan:
  case OpSGreaterThanEqual:
    return truth(a.slt(b) == (opcode == OpSLessThan));
  case OpSGreaterThan:
  case OpSLessThanEqual:
    return truth(a.sgt(b) == (opcode == OpSGreaterThan));
  default:
    return std::nullopt;
  }
}

std::optional<APFloat> foldFloats(spv::Op opcode, APFloat a, const APFloat& b) {
  switch (opcode) {
  case OpFNegate:
    return -a;
  case OpFAdd:
    return a + b;
  case OpFSub:
    return a - b;
  case OpFMul:
    return a * b;
  case OpFDiv:
    return a / b;
  case OpFRem:
    a.mod(b);
    return a;
  case OpFMod:
    a.mod(b);
    return a.isNonZero() && a.isNegative() != b.isNegative() ? a + b : APFloat::copySign(a, b);
  default:
    return std::nullopt;
  }
}

class Folder final : public Rewriter {
public:
  Folder(const abi::SpirvModule& module, std::span<const abi::SpecConstant> specialization)
      : Rewriter(module) {
    DenseMap<uint64_t, uint64_t> bySpecId;
    for (const abi::SpecConstant& given : specialization)
      bySpecId[given.id] = given.value;
    for (const Instruction& each : module.instructions())
      if (isSpecId(each) && bySpecId.contains(each.operand(2)))
        given_[each.operand(0)] = bySpecId[each.operand(2)];
  }

private:
  static bool isSpecId(const Instruction& instruction) {
    return instruction.opcode == OpDecorate &&
           instruction.operand(1) == uint32_t(spv::Decoration::SpecId);
  }

  void rewritePreamble(const Instruction& instruction) override {
    if (!isSpecId(instruction))
      keep(preamble_, instruction);
  }

  void rewriteInFunction(const Instruction& instruction) override {
    instruction.opcode == OpSizeOf ? rewriteGlobal(instruction) : keep(functions_, instruction);
  }

  void rewriteGlobal(const Instruction& instruction) override {
    const Id type = instruction.operand(0);
    const Id result = instruction.operand(1);
    Id value = 0;
    switch (instruction.opcode) {
    case OpSpecConstantTrue:
    case OpSpecConstantFalse:
      value =
          constant(given_.lookup_or(result, instruction.opcode == OpSpecConstantTrue) != 0, type)
              .id;
      break;
    case OpSpecConstant:
      value = constant(
                  given_.lookup_or(result, Make_64(instruction.operand(3), instruction.operand(2))),
                  type)
                  .id;
      break;
    case OpSpecConstantComposite:
      return define(OpConstantComposite, operandsOf(instruction));
    case OpSpecConstantOp:
      value = fold(
          spv::Op(instruction.operand(2)), type,
          {instruction.operands.data() + 3, std::max<size_t>(instruction.operands.size(), 3) - 3});
      break;
    case OpSizeOf:
      value = constant(facts_.sizeOf(facts_.pointeeOf(instruction.operand(2))), type).id;
      break;
    default:
      break;
    }
    if (value == 0) {
      // The size of an array is known only now.
      facts_.learn(instruction);
      return keep(globals_, instruction);
    }
    const Instruction same = facts_.definitionOf(value);
    if (same.opcode == OpVariable || same.opcode == OpUntypedVariableKHR)
      return define(OpSpecConstantOp, {type, result, uint32_t(OpBitcast), value});
    Words operands = operandsOf(same);
    operands.resize(std::max<size_t>(operands.size(), 2));
    operands[1] = result;
    define(same.opcode, operands);
  }

  // Each of the following gives the id of a constant, or 0 if it can't.

  Id compose(Id type, ArrayRef<Id> members) {
    if (is_contained(members, 0))
      return 0;
    Words operands{type, newId()};
    append_range(operands, members);
    define(OpConstantComposite, operands);
    return operands[1];
  }

  Id zero(Id type) {
    const Id id = newId();
    define(OpConstantNull, {type, id});
    return id;
  }

  Id member(Id whole, uint64_t index) {
    const Instruction definition = facts_.definitionOf(whole);
    if (definition.opcode == OpConstantNull || definition.opcode == OpUndef)
      return zero(facts_.memberOf(facts_.typeOf(whole), index));
    const bool listsMembers = definition.opcode == OpConstantComposite &&
                              !facts_.is(definition.operand(0), OpTypeCooperativeMatrixKHR);
    return listsMembers ? definition.operand(2 + index) : 0;
  }

  Words members(Id whole) {
    const uint64_t length = std::min(facts_.lengthOf(facts_.typeOf(whole)), longestComposite + 1);
    Words all;
    for (uint64_t index = 0; index < length; ++index)
      all.push_back(index < longestComposite ? member(whole, index) : 0);
    return all;
  }

  /// The components of a vector, or a scalar alone.
  Words components(Id value) {
    return facts_.is(facts_.typeOf(value), OpTypeVector) ? members(value) : Words{value};
  }

  Id assemble(Id type, function_ref<Id(Id, size_t)> component) {
    if (!facts_.is(type, OpTypeVector))
      return component(type, 0);
    return compose(type, map_to_vector(seq(facts_.lengthOf(type)), [&](size_t index) {
                     return component(facts_.scalarOf(type), index);
                   }));
  }

  Id insert(Id part, Id whole, ArrayRef<uint32_t> path) {
    if (path.empty())
      return part;
    Words all = members(whole);
    if (path[0] >= all.size())
      return 0;
    all[path[0]] = insert(part, all[path[0]], path.drop_front());
    return compose(facts_.typeOf(whole), all);
  }

  Id fold(spv::Op opcode, Id type, ArrayRef<uint32_t> operands) {
    auto operand = [&](size_t index) { return index < operands.size() ? operands[index] : 0; };
    auto at = [](const Words& list, size_t index) { return index < list.size() ? list[index] : 0; };
    if (opcode == OpCompositeExtract) {
      Id part = operand(0);
      for (const uint32_t index : operands.drop_front(!operands.empty()))
        part = member(part, index);
      return part;
    }
    if (opcode == OpCompositeInsert)
      return operands.size() < 2 ? 0 : insert(operands[0], operands[1], operands.drop_front(2));
    if (const auto chosen = opcode == OpSelect ? facts_.valueOf(operand(0)) : std::nullopt)
      return operand(*chosen != 0 ? 1 : 2);
    Words first = components(operand(0));
    if (opcode == OpBitcast)
      return reinterpret(first, type);
    const Words second = operands.size() > 1 ? components(operands[1]) : first;
    if (opcode == OpVectorShuffle)
      append_range(first, second);
    return assemble(type, [&](Id scalar, size_t index) {
      if (opcode == OpVectorShuffle)
        return operand(2 + index) == ~0U ? zero(scalar) : at(first, operand(2 + index));
      if (opcode == OpSelect)
        return facts_.valueOf(at(first, index)) == 1 ? at(second, index)
                                                     : member(operand(2), index);
      return compute(opcode, scalar, at(first, index), at(second, index));
    });
  }

  std::optional<APInt> bitsOf(Id scalar) const {
    const auto value =
        facts_.is(scalar, OpUndef) ? std::optional<uint64_t>(0) : facts_.valueOf(scalar);
    const unsigned bits = facts_.bitsOf(facts_.typeOf(scalar));
    return value && bits != 0 ? std::optional(APInt(bits, *value)) : std::nullopt;
  }

  Id reinterpret(const Words& parts, Id type) {
    APInt all = APInt::getZeroWidth();
    for (const Id part : parts) {
      const std::optional<APInt> bits = bitsOf(part);
      if (!bits)
        return 0;
      all = bits->concat(all);
    }
    const unsigned bits = facts_.bitsOf(type);
    if (bits == 0 || bits > 64 || bits * facts_.lengthOf(type) != all.getBitWidth())
      return 0;
    return assemble(type, [&](Id scalar, size_t index) {
      return constant(all.extractBitsAsZExtValue(bits, index * bits), scalar).id;
    });
  }

  /// Null if `type` is no float.
  const fltSemantics* formatOf(Id type) const {
    const Instruction definition = facts_.definitionOf(type);
    if (definition.opcode != OpTypeFloat)
      return nullptr;
    if (definition.operand(1) == 16)
      return definition.operands.size() > 2 ? &APFloat::BFloat() : &APFloat::IEEEhalf();
    return definition.operand(1) == 32 ? &APFloat::IEEEsingle() : &APFloat::IEEEdouble();
  }

  Id compute(spv::Op opcode, Id type, Id first, Id second) {
    const std::optional<APInt> a = bitsOf(first);
    const std::optional<APInt> b = bitsOf(second);
    const fltSemantics* from = formatOf(facts_.typeOf(first));
    const fltSemantics* to = formatOf(type);
    if (!a || !b || facts_.bitsOf(type) == 0 || facts_.bitsOf(type) > 64)
      return 0;
    std::optional<APInt> result;
    bool ignored = false;
    if (opcode == OpUConvert || opcode == OpSConvert) {
      result = opcode == OpUConvert ? *a : a->sext(64);
    } else if (from && (opcode == OpConvertFToS || opcode == OpConvertFToU)) {
      APSInt integer(facts_.bitsOf(type), opcode == OpConvertFToU);
      APFloat(*from, *a).convertToInteger(integer, APFloat::rmTowardZero, &ignored);
      result = integer;
    } else if (to && (opcode == OpConvertSToF || opcode == OpConvertUToF)) {
      APFloat real(*to);
      real.convertFromAPInt(*a, opcode == OpConvertSToF, nearest);
      result = real.bitcastToAPInt();
    } else if (from && to && opcode == OpFConvert) {
      APFloat real(*from, *a);
      real.convert(*to, nearest, &ignored);
      result = real.bitcastToAPInt();
    } else if (!from) {
      result = foldIntegers(opcode, *a, *b);
    } else if (from == formatOf(facts_.typeOf(second))) {
      if (const auto real = foldFloats(opcode, APFloat(*from, *a), APFloat(*from, *b)))
        result = real->bitcastToAPInt();
    }
    return result ? constant(result->getZExtValue(), type).id : 0;
  }

  /// The values that the application gave, by the id of the constant.
  DenseMap<uint64_t, uint64_t> given_;
};

} // namespace

Expected<std::string> foldConstants(const abi::SpirvModule& module,
                                    std::span<const abi::SpecConstant> specialization) {
  return Folder(module, specialization).run();
}

} // namespace lanewise::compiler::spirv
