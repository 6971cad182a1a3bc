// Reads the outline of a SPIR-V module without the translator. Safe on any bytes.
#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::abi {

struct SpirvInstruction {
  spv::Op opcode;
  std::span<const uint32_t> operands;

  /// Zero past the end.
  uint32_t operand(size_t index) const { return index < operands.size() ? operands[index] : 0; }
  /// The literal string that starts at an operand.
  std::string_view text(size_t index) const;
};

class SpirvModule {
public:
  static constexpr size_t headerWords = 5;

  /// Whether `bytes` starts with a header, in either byte order.
  static bool hasHeader(std::string_view bytes);

  explicit SpirvModule(std::string_view bytes);
  SpirvModule(const SpirvModule&) = delete;

  /// What is wrong with the way the bytes divide into instructions, or empty.
  const std::string& fault() const { return fault_; }
  /// In this machine's byte order. Empty if there is no header.
  std::span<const uint32_t> words() const { return words_; }
  /// Those before the fault, if there is one.
  std::span<const SpirvInstruction> instructions() const { return instructions_; }

  bool declaresExtension(std::string_view name) const;
  bool declaresCapability(spv::Capability capability) const;
  /// The size in bytes of the specialisation constant with this SpecId. A Boolean has 1.
  std::optional<size_t> specConstantSize(uint32_t specId) const;

private:
  std::vector<uint32_t> words_;
  std::vector<SpirvInstruction> instructions_;
  std::string fault_;
};

} // namespace lanewise::abi
