// Takes out what means nothing to the results, so that the translator never has to understand it.
//
// That is the extensions that carry only hints, with their decorations, modes, operands and
// instructions; the non-semantic instruction sets other than debug information; lifetimes,
// assumptions and prefetches; and line numbers before a function's first block, on which the
// translator never returns. Groups of decorations become plain decorations.
#include "abi/features.h"
#include "compiler/spirv/passes.h"
#include "compiler/spirv/rewriter.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

using namespace llvm;

namespace lanewise::compiler::spirv {
namespace {

using enum spv::Op;

/// Khronos's own decorations, modes and attributes are below this. The gate admits no vendor's
/// capability that has any which are more than hints.
constexpr uint32_t firstOfVendors = 5000;
/// Likewise for the bits of a mask.
constexpr uint32_t coreBits = 0xffff;

class HintStripper final : public Rewriter {
public:
  explicit HintStripper(const abi::SpirvModule& module) : Rewriter(module) {
    for (const Instruction& instruction : module.instructions())
      if (instruction.opcode == OpDecorate || instruction.opcode == OpDecorateId)
        if (facts_.is(instruction.operand(0), OpDecorationGroup))
          groups_[instruction.operand(0)].push_back(instruction);
  }

private:
  void rewritePreamble(const Instruction& instruction) override {
    switch (instruction.opcode) {
    case OpGroupDecorate:
      for (const Id target : drop_begin(instruction.operands, !instruction.operands.empty()))
        for (const Instruction& decoration : groups_.lookup(instruction.operand(0)))
          decorate(target, decoration);
      return;
    case OpDecorate:
    case OpDecorateId:
      return decorate(instruction.operand(0), instruction);
    case OpExecutionMode:
    case OpExecutionModeId:
      if (instruction.operand(1) < firstOfVendors)
        keep(preamble_, instruction);
      return;
    case OpName:
      if (!isDropped(facts_.definitionOf(instruction.operand(0))))
        keep(preamble_, instruction);
      return;
    default:
      return copy(preamble_, instruction);
    }
  }

  void rewriteGlobal(const Instruction& instruction) override { copy(globals_, instruction); }

  void rewriteInFunction(const Instruction& instruction) override {
    const spv::Op opcode = instruction.opcode;
    if (opcode == OpFunction || opcode == OpLabel || opcode == OpFunctionEnd)
      beforeBlocks_ = opcode == OpFunction;
    if (!beforeBlocks_ || (opcode != OpLine && opcode != OpNoLine))
      copy(functions_, instruction);
  }

  void decorate(Id target, const Instruction& decoration) {
    const auto kind = spv::Decoration(decoration.operand(1));
    const bool isHint =
        uint32_t(kind) >= firstOfVendors ||
        (kind == spv::Decoration::FuncParamAttr && decoration.operand(2) >= firstOfVendors);
    if (isHint || decoration.operands.empty() || isDropped(facts_.definitionOf(target)))
      return;
    Words operands = operandsOf(decoration);
    operands[0] = target;
    put(preamble_, decoration.opcode, operands);
  }

  static bool isInertSet(const Instruction& import) {
    return import.opcode == OpExtInstImport && import.text(1).starts_with("NonSemantic.") &&
           !import.text(1).starts_with("NonSemantic.Shader.DebugInfo.");
  }

  bool isDropped(const Instruction& instruction) const {
    switch (instruction.opcode) {
    case OpExtInstImport:
      return isInertSet(instruction);
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR:
      return isInertSet(facts_.definitionOf(instruction.operand(2)));
    case OpExtension:
      return abi::carriesOnlyHints(instruction.text(0));
    case OpCapability:
      return any_of(abi::allSpirvCapabilities(), [&](const abi::SpirvCapability& each) {
        return each.value == instruction.operand(0) && abi::carriesOnlyHints(each.needs);
      });
    default:
      return is_contained({OpNop, OpDecorationGroup, OpMemberDecorate, OpGroupMemberDecorate,
                           OpDecorateString, OpMemberDecorateString, OpLifetimeStart,
                           OpLifetimeStop, OpAssumeTrueKHR, OpUntypedPrefetchKHR,
                           OpSubgroupBlockPrefetchINTEL, OpAliasDomainDeclINTEL,
                           OpAliasScopeDeclINTEL, OpAliasScopeListDeclINTEL, OpLoopControlINTEL},
                          instruction.opcode);
    }
  }

  /// Each vendor's bit of the masks from `first` on has one operand, after those of Khronos's bits.
  static void stripMemoryOperands(Words& operands, size_t first) {
    for (size_t at = first; at < operands.size();) {
      const uint32_t mask = std::exchange(operands[at], operands[at] & coreBits);
      at = std::min(at + 1 + ((mask & uint32_t(spv::MemoryAccessMask::Aligned)) != 0),
                    operands.size());
      const size_t end = std::min(at + std::popcount(mask & ~coreBits), operands.size());
      operands.erase(operands.begin() + at, operands.begin() + end);
    }
  }

  void copy(Words& section, const Instruction& instruction) {
    if (isDropped(instruction))
      return;
    Words operands = operandsOf(instruction);
    spv::Op opcode = instruction.opcode;
    if (opcode == OpStore || opcode == OpCopyMemory) {
      stripMemoryOperands(operands, 2);
    } else if (opcode == OpLoad || opcode == OpCopyMemorySized) {
      stripMemoryOperands(operands, 3);
    } else if (opcode == OpFunction) {
      operands[2] &= coreBits;
    } else if (opcode == OpLoopMerge && instruction.operand(2) > coreBits) {
      operands.resize(3);
      operands[2] &= uint32_t(spv::LoopControlMask::Unroll | spv::LoopControlMask::DontUnroll);
    } else if (opcode == OpFPGARegINTEL) {
      opcode = OpCopyObject;
      operands.resize(3);
    } else if (opcode == OpExtInstWithForwardRefsKHR) {
      opcode = OpExtInst;
    }
    put(section, opcode, operands);
  }

  DenseMap<uint64_t, SmallVector<Instruction, 1>> groups_;
  bool beforeBlocks_ = false;
};

} // namespace

Expected<std::string> stripHints(const abi::SpirvModule& module) {
  return HintStripper(module).run();
}

} // namespace lanewise::compiler::spirv
