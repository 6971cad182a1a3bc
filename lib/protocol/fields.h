// The members of the records of lib/abi that travel in messages, for support/wire.h.
#pragma once

#include "abi/kernel_info.h"
#include "abi/program_binary.h"

#include <tuple>

namespace lanewise::abi {

inline auto fields(SpecConstant& constant) {
  return std::tie(constant.id, constant.value);
}
inline auto fields(Source& source) {
  return std::tie(source.language, source.text, source.specConstants);
}
inline auto fields(Unit& unit) {
  return std::tie(unit.code, unit.options);
}
inline auto fields(ProgramBinary& binary) {
  return std::tie(binary.type, binary.units);
}
inline auto fields(Header& header) {
  return std::tie(header.name, header.text);
}
inline auto fields(KernelTraits& traits) {
  auto& [localBytes, privateBytes, instructions, subGroupSize, groups, cooperates, subGroups,
         barriers, loops] = traits;
  return std::tie(localBytes, privateBytes, instructions, subGroupSize, groups, cooperates,
                  subGroups, barriers, loops);
}
inline auto fields(Specialization& specialization) {
  auto& [groupSize, range, raggedGroups, separateBuffers] = specialization;
  return std::tie(groupSize, range, raggedGroups, separateBuffers);
}
inline auto fields(Assumptions& assumptions) {
  auto& [groupSize, wholeGroups, smallRange, separateBuffers] = assumptions;
  return std::tie(groupSize, wholeGroups, smallRange, separateBuffers);
}
inline auto fields(Rival& rival) {
  return std::tie(rival.form, rival.price);
}
inline auto fields(CodeInfo& info) {
  auto& [assumes, fixedBytes, itemBytes, step, laneDimension, transposes, usesGroups, waits] = info;
  return std::tie(assumes, fixedBytes, itemBytes, step, laneDimension, transposes, usesGroups,
                  waits);
}
inline auto fields(ArgumentInfo& info) {
  return std::tie(info.kind, info.offset, info.size, info.imageType, info.access,
                  info.typeQualifier, info.name, info.typeName);
}
inline auto fields(KernelInfo& info) {
  return std::tie(info.name, info.attributes, info.arguments, info.argumentBytes,
                  info.requiredWorkGroupSize, info.requiredSubGroupSize, info.requiredSubGroups,
                  info.uniformWorkGroups, info.hasArgumentInfo, info.usesPrintf, info.traits);
}

} // namespace lanewise::abi

namespace lanewise::support {

inline auto fields(ForcedForm& form) {
  auto& [width, rows, along, general, transposes, refills, cascades, serial, quick] = form;
  return std::tie(width, rows, along, general, transposes, refills, cascades, serial, quick);
}
inline auto fields(CodeOptions& options) {
  auto& [checkBounds, checkCompiler, form] = options;
  return std::tie(checkBounds, checkCompiler, form);
}

} // namespace lanewise::support
