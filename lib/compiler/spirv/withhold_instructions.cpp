// Keeps from the translator the instructions, and the forms of operand, that it gets wrong.
//
// Some become others that it gets right. The rest become calls of functions that are named after
// them, with literals as constants, for lowerWithheldInstructions().
#include "compiler/spirv/passes.h"
#include "compiler/spirv/rewriter.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace lanewise::compiler::spirv {
namespace {

using enum spv::Op;

class Withholder final : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  void rewriteGlobal(const Instruction& instruction) override {
    Words operands = operandsOf(instruction);
    if (instruction.opcode == OpSpecConstantOp && operands.size() > 3) {
      Words inner = operands;
      inner.erase(inner.begin() + 2);
      mendAccessChain(spv::Op(operands[2]), inner);
      inner.insert(inner.begin() + 2, operands[2]);
      operands = inner;
    }
    put(globals_, instruction.opcode, operands);
  }

  void rewriteInFunction(const Instruction& instruction) override {
    Words operands = operandsOf(instruction);
    auto typeAt = [&](size_t index) { return facts_.typeOf(instruction.operand(index)); };
    const Id type = instruction.operand(0);
    switch (instruction.opcode) {
    case OpShiftLeftLogical:
    case OpShiftRightLogical:
    case OpShiftRightArithmetic:
      convertOperand(operands, 3, type);
      break;
    case OpGroupNonUniformBallotBitExtract:
      convertOperand(operands, 4, integerType(32));
      break;
    case OpBitCount:
      return computeAs(typeAt(2), instruction);
    case OpGroupNonUniformBallotBitCount:
    case OpGroupNonUniformBallotFindLSB:
    case OpGroupNonUniformBallotFindMSB:
      return computeAs(integerType(32), instruction);
    case OpCopyMemory:
      return copyMemory(instruction);
    case OpPtrDiff:
      return withhold(instruction, 2, sizeAt(instruction.operand(2)));
    case OpCopyObject:
      // The translator follows a sampled image back to where it was made.
      if (Instruction made = facts_.definitionOf(instruction.operand(2));
          made.opcode == OpSampledImage)
        return put(functions_, OpSampledImage,
                   {type, instruction.operand(1), made.operand(2), made.operand(3)});
      return withhold(instruction, 1);
    case OpCopyLogical:
    case OpArithmeticFenceEXT:
      return withhold(instruction, 1);
    case OpIAddCarry:
    case OpISubBorrow:
    case OpUMulExtended:
    case OpSMulExtended:
      return withhold(instruction, 2);
    case OpUDot:
    case OpSDot:
    case OpSUDot:
      if (isUsualDot(instruction))
        break;
      return withhold(instruction, 2);
    case OpUDotAccSat:
    case OpSDotAccSat:
    case OpSUDotAccSat:
      if (isUsualDot(instruction))
        break;
      return withhold(instruction, 3);
    case OpCompositeConstruct:
      if (facts_.lengthOf(type) + 2 != operands.size())
        return withhold(instruction, operands.size());
      break;
    case OpCompositeExtract:
    case OpCompositeInsert:
      if (const size_t values = instruction.opcode == OpCompositeInsert ? 2 : 1;
          operands.size() > 3 + values)
        return withhold(instruction, values);
      break;
    case OpUntypedGroupAsyncCopyKHR:
      return withhold(instruction, 7);
    default:
      mendAccessChain(instruction.opcode, operands);
    }
    put(functions_, instruction.opcode, operands);
  }

  /// Of the kind that OpenCL C has too.
  bool isUsualDot(const Instruction& instruction) const {
    const Id factor = facts_.typeOf(instruction.operand(2));
    return facts_.bitsOf(instruction.operand(0)) == 32 && facts_.sizeOf(factor) == 4 &&
           is_contained<uint64_t>({1, 4}, facts_.lengthOf(factor));
  }

  /// The first `values` operands are ids, and the rest literals.
  void withhold(const Instruction& instruction, size_t values, ArrayRef<Typed> more = {}) {
    SmallVector<Typed> arguments;
    for (size_t index = 2; index < instruction.operands.size(); ++index)
      arguments.push_back(index - 2 < values ? typed(instruction.operands[index])
                                             : constant(instruction.operands[index]));
    append_range(arguments, more);
    call(functions_, (ownPrefix + Twine(unsigned(instruction.opcode)) + ".").str(),
         {instruction.operand(0), instruction.operand(1)}, arguments);
  }

  /// Of what `pointer` points to, which is a byte if it is untyped.
  Typed sizeAt(Id pointer) {
    const Id pointee = facts_.pointeeOf(pointer);
    return constant(pointee != 0 ? facts_.sizeOf(pointee) : 1, integerType(64));
  }

  void convertOperand(Words& operands, size_t index, Id type) {
    if (index >= operands.size() ||
        facts_.bitsOf(facts_.typeOf(operands[index])) == facts_.bitsOf(type))
      return;
    const Id converted = fresh(type).id;
    put(functions_, OpUConvert, {type, converted, std::exchange(operands[index], converted)});
  }

  /// Has `instruction` give a `type`, and converts that.
  void computeAs(Id type, const Instruction& instruction) {
    Words operands = operandsOf(instruction);
    if (operands.size() < 2 || facts_.bitsOf(type) == facts_.bitsOf(operands[0]))
      return keep(functions_, instruction);
    operands[0] = type;
    operands[1] = fresh(type).id;
    put(functions_, instruction.opcode, operands);
    put(functions_, OpUConvert, {instruction.operand(0), instruction.operand(1), operands[1]});
  }

  void copyMemory(const Instruction& instruction) {
    Words operands = operandsOf(instruction);
    operands.resize(std::max<size_t>(operands.size(), 2));
    const Id sized = facts_.pointeeOf(operands[0]) != 0 ? operands[0] : operands[1];
    operands.insert(operands.begin() + 2, sizeAt(sized).id);
    put(functions_, OpCopyMemorySized, operands);
  }

  /// LLVM wants 32 bits for the index of a struct's member. The translator takes an untyped chain
  /// that starts at a vector for one that starts at its component.
  void mendAccessChain(spv::Op opcode, Words& operands) {
    const bool isUntyped =
        is_contained({OpUntypedAccessChainKHR, OpUntypedInBoundsAccessChainKHR,
                      OpUntypedPtrAccessChainKHR, OpUntypedInBoundsPtrAccessChainKHR},
                     opcode);
    const bool hasElement =
        is_contained({OpPtrAccessChain, OpInBoundsPtrAccessChain, OpUntypedPtrAccessChainKHR,
                      OpUntypedInBoundsPtrAccessChainKHR},
                     opcode);
    const size_t first = 3 + isUntyped + hasElement;
    if (operands.size() < first ||
        !(isUntyped || hasElement || opcode == OpAccessChain || opcode == OpInBoundsAccessChain))
      return;
    Id type = isUntyped ? operands[2] : facts_.pointeeOf(operands[2]);
    if (isUntyped && facts_.is(type, OpTypeVector)) {
      define(OpTypeStruct, {operands[2] = newId(), type});
      operands.insert(operands.begin() + first, constant(0).id);
      type = operands[2];
    }
    for (Id& index : drop_begin(operands, first)) {
      const std::optional<uint64_t> member = facts_.valueOf(index);
      if (facts_.is(type, OpTypeStruct) && member)
        index = constant(*member).id;
      type = facts_.memberOf(type, member.value_or(0));
    }
  }
};

} // namespace

Expected<std::string> withholdInstructions(const abi::SpirvModule& module) {
  return Withholder(module).run();
}

} // namespace lanewise::compiler::spirv
