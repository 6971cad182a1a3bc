#include "compiler/frontend/spirv_strip.h"

#include <set>

namespace lanewise::compiler {

std::string stripInertInstructions(const abi::SpirvModule& module) {
  using enum spv::Op;
  std::string bytes;
  auto keep = [&](std::span<const uint32_t> words) {
    bytes.append(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  };
  keep(module.words().first(abi::SpirvModule::headerWords));

  std::set<uint32_t> inertSets;
  bool beforeBlocks = false;
  for (const abi::SpirvInstruction& instruction : module.instructions()) {
    const spv::Op opcode = instruction.opcode;
    if (opcode == OpFunction || opcode == OpLabel || opcode == OpFunctionEnd)
      beforeBlocks = opcode == OpFunction;
    if (opcode == OpExtInstImport && instruction.text(1).starts_with("NonSemantic.") &&
        !instruction.text(1).starts_with("NonSemantic.Shader.DebugInfo."))
      inertSets.insert(instruction.operand(0));
    else if (!(opcode == OpExtInst && inertSets.contains(instruction.operand(2))) &&
             !(beforeBlocks && (opcode == OpLine || opcode == OpNoLine)))
      keep({instruction.operands.data() - 1, instruction.operands.size() + 1});
  }
  return bytes;
}

} // namespace lanewise::compiler
