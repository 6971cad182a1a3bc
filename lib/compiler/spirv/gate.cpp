#include "compiler/spirv/gate.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

using enum spv::Op;

enum class Place : uint8_t { Outside, BeforeBlocks, InBlocks };

/// Moves `place` past an instruction. Returns false if it doesn't belong there or, as part of a
/// function's frame, has the wrong length: the translator would loop for ever on either.
bool advance(Place& place, const abi::SpirvInstruction& instruction) {
  const size_t length = instruction.operands.size();
  switch (instruction.opcode) {
  case OpFunction:
    return std::exchange(place, Place::BeforeBlocks) == Place::Outside && length == 4;
  case OpFunctionParameter:
    return place == Place::BeforeBlocks && length == 2;
  case OpLabel:
    return std::exchange(place, Place::InBlocks) != Place::Outside && length == 1;
  case OpFunctionEnd:
    return std::exchange(place, Place::Outside) != Place::Outside && length == 0;
  case OpLine:
  case OpNoLine:
    return true;
  default:
    return place != Place::BeforeBlocks;
  }
}

/// The compiler would take as long as an invalid type is large.
std::string checkType(const abi::SpirvInstruction& type) {
  const uint32_t size = type.operand(type.opcode == OpTypeVector ? 2 : 1);
  if (type.opcode == OpTypeVector && !is_contained({2U, 3U, 4U, 8U, 16U}, size))
    return "a vector can't have " + std::to_string(size) + " components";
  if ((type.opcode == OpTypeInt && (size == 0 || size > 64)) ||
      (type.opcode == OpTypeFloat && !is_contained({16U, 32U, 64U}, size)))
    return "a number can't have " + std::to_string(size) + " bits";
  return {};
}

/// Finds the signs of a module that was cut short between two instructions, or whose ids would lead
/// the translator astray.
std::string findDamage(const abi::SpirvModule& module) {
  if (!module.fault().empty())
    return module.fault();
  const uint32_t idBound = module.words()[3];
  DenseSet<uint64_t> defined;
  bool hasMemoryModel = false;
  Place place = Place::Outside;
  for (const abi::SpirvInstruction& instruction : module.instructions()) {
    bool hasResult = false;
    bool hasType = false;
    spv::HasResultAndType(instruction.opcode, &hasResult, &hasType);
    const uint32_t result = instruction.operand(hasType ? 1 : 0);
    const StringRef name = spv::OpToString(instruction.opcode);
    if (hasResult && (result == 0 || result >= idBound || !defined.insert(result).second))
      return (name + " has the result id " + Twine(result) + ", which is out of range or taken")
          .str();
    if (hasType && !defined.contains(instruction.operand(0)))
      return (name + " %" + Twine(result) + " has an undefined type").str();
    hasMemoryModel |= instruction.opcode == OpMemoryModel;
    if (!advance(place, instruction))
      return (name + " is out of place or has the wrong length").str();
  }
  const bool inFunction = place != Place::Outside;
  if (!hasMemoryModel || inFunction)
    return inFunction ? "it is truncated inside a function"
                      : "it is truncated before OpMemoryModel";
  for (const abi::SpirvInstruction& instruction : module.instructions()) {
    if (instruction.opcode == OpEntryPoint && !defined.contains(instruction.operand(1)))
      return "it is truncated before the kernel '" + std::string(instruction.text(2)) + "'";
    if (instruction.opcode == OpFunctionCall && !defined.contains(instruction.operand(2)))
      return "it is truncated before the function %" + std::to_string(instruction.operand(2));
  }
  return {};
}

std::string describeCapability(uint32_t value) {
  for (const abi::SpirvCapability& known : abi::allSpirvCapabilities())
    if (known.value == value)
      return std::string(known.name);
  const StringRef name = spv::CapabilityToString(spv::Capability(value));
  return name == "Unknown" ? std::to_string(value) : name.str();
}

/// What `instruction` asks for that the device lacks, or nothing.
std::string findUnsupported(const abi::SpirvInstruction& instruction,
                            const abi::FeatureSet& features) {
  const uint32_t first = instruction.operand(0);
  switch (instruction.opcode) {
  case OpExtension:
    if (instruction.text(0).starts_with("SPV_") && features.has(instruction.text(0)))
      return {};
    return "extension " + std::string(instruction.text(0));
  case OpCapability:
    // OpMatrixTimesScalar needs Matrix, even for a cooperative matrix.
    if (first == uint32_t(spv::Capability::Float64) || first == uint32_t(spv::Capability::Matrix) ||
        any_of(features.spirvCapabilities(), [&](const auto& each) { return each.value == first; }))
      return {};
    return "capability " + describeCapability(first);
  case OpExtInstImport:
    if (is_contained(abi::spirvInstructionSets, instruction.text(1)) ||
        instruction.text(1).starts_with("NonSemantic."))
      return {};
    return "instruction set " + std::string(instruction.text(1));
  case OpMemoryModel:
    if (first != uint32_t(spv::AddressingModel::Physical64))
      return std::string("addressing model ") +
             spv::AddressingModelToString(spv::AddressingModel(first));
    if (instruction.operand(1) != uint32_t(spv::MemoryModel::OpenCL))
      return std::string("memory model ") +
             spv::MemoryModelToString(spv::MemoryModel(instruction.operand(1)));
    return {};
  default:
    return {};
  }
}

} // namespace

Error checkSpirv(const abi::SpirvModule& module, const abi::FeatureSet& features) {
  if (const std::string damage = findDamage(module); !damage.empty())
    return createStringError("the SPIR-V module is damaged: " + damage);

  std::vector<std::string> lacking;
  const uint32_t major = module.words()[1] >> 16;
  const uint32_t minor = module.words()[1] >> 8 & 0xff;
  if (major > 0xff || !is_contained(abi::spirvVersions, CL_MAKE_VERSION(major, minor, 0)))
    lacking.push_back("version " + std::to_string(major) + "." + std::to_string(minor));
  for (const abi::SpirvInstruction& instruction : module.instructions())
    if (std::string what = findUnsupported(instruction, features); !what.empty())
      lacking.push_back(std::move(what));
  if (!lacking.empty())
    return createStringError("the device doesn't support the SPIR-V module's " +
                             join(lacking, ", "));
  for (const abi::SpirvInstruction& instruction : module.instructions())
    if (const std::string fault = checkType(instruction); !fault.empty())
      return createStringError("the SPIR-V module is invalid: " + fault);
  return Error::success();
}

} // namespace lanewise::compiler
