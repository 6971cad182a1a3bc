#include "abi/spirv_module.h"

#include <algorithm>
#include <cstring>

namespace lanewise::abi {

std::string_view SpirvInstruction::text(size_t index) const {
  const auto rest = operands.subspan(std::min(index, operands.size()));
  const std::string_view padded(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  return padded.substr(0, padded.find('\0'));
}

bool SpirvModule::hasHeader(std::string_view bytes) {
  return bytes.size() >= headerWords * sizeof(uint32_t) &&
         (bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03"));
}

SpirvModule::SpirvModule(std::string_view bytes) {
  if (!hasHeader(bytes)) {
    fault_ = "it doesn't start with a SPIR-V header";
    return;
  }
  words_.resize(bytes.size() / sizeof(uint32_t));
  std::memcpy(words_.data(), bytes.data(), words_.size() * sizeof(uint32_t));
  if (words_[0] != spv::MagicNumber)
    for (uint32_t& word : words_)
      word = __builtin_bswap32(word);

  for (size_t at = headerWords; at < words_.size();) {
    const size_t length = words_[at] >> spv::WordCountShift;
    if (length == 0 || length > words_.size() - at) {
      fault_ = "the instruction at word " + std::to_string(at) +
               (length == 0 ? " has length 0" : " is truncated");
      return;
    }
    instructions_.push_back(
        {spv::Op(words_[at] & spv::OpCodeMask), std::span(words_).subspan(at + 1, length - 1)});
    at += length;
  }
  if (bytes.size() % sizeof(uint32_t) != 0)
    fault_ = "its last word is truncated";
}

bool SpirvModule::declaresExtension(std::string_view name) const {
  return std::ranges::any_of(instructions_, [&](const SpirvInstruction& instruction) {
    return instruction.opcode == spv::Op::OpExtension && instruction.text(0) == name;
  });
}

bool SpirvModule::declaresCapability(spv::Capability capability) const {
  return std::ranges::any_of(instructions_, [&](const SpirvInstruction& instruction) {
    return instruction.opcode == spv::Op::OpCapability &&
           instruction.operand(0) == uint32_t(capability);
  });
}

std::optional<size_t> SpirvModule::specConstantSize(uint32_t specId) const {
  using enum spv::Op;
  auto find = [&](auto matches) {
    const auto found = std::ranges::find_if(instructions_, matches);
    return found == instructions_.end() ? nullptr : &*found;
  };
  const SpirvInstruction* decoration = find([&](const SpirvInstruction& each) {
    return each.opcode == OpDecorate && each.operand(1) == uint32_t(spv::Decoration::SpecId) &&
           each.operand(2) == specId;
  });
  const SpirvInstruction* constant = find([&](const SpirvInstruction& each) {
    return each.opcode >= OpSpecConstantTrue && each.opcode <= OpSpecConstant && decoration &&
           each.operand(1) == decoration->operand(0);
  });
  if (!constant)
    return std::nullopt;
  if (constant->opcode != OpSpecConstant)
    return 1;
  const SpirvInstruction* type = find([&](const SpirvInstruction& each) {
    return (each.opcode == OpTypeInt || each.opcode == OpTypeFloat) &&
           each.operand(0) == constant->operand(0);
  });
  if (!type || type->operand(1) < 8 || type->operand(1) > 64)
    return std::nullopt;
  return type->operand(1) / 8;
}

} // namespace lanewise::abi
