// The program binary that applications store. It holds nothing that depends on the CPU or on the
// built-in library, so it opens anywhere. Every later release must still read this format.
#pragma once

#include "abi/program.h"

#include <optional>
#include <string_view>

namespace lanewise::abi {

/// One compiled source.
struct Unit {
  /// The text is a SPIR-V module as it was given or, for OpenCL C, Clang's spir64 bitcode.
  Source code;
  /// The options that it was compiled with.
  std::string options;
};

struct ProgramBinary {
  BinaryType type = BinaryType::Object;
  std::vector<Unit> units;
};

std::string writeProgramBinary(const ProgramBinary& binary);

/// Nothing if `bytes` is damaged, foreign or of a later format.
std::optional<ProgramBinary> readProgramBinary(std::string_view bytes);

/// Puts the format's label before `payload`, and its checksum after it, whatever the payload is.
std::string sealProgramBinary(std::string_view payload);

} // namespace lanewise::abi
