// The name and the distance bind every member of the key, so a new member doesn't compile until
// they use it.
#include "abi/variant_key.h"

#include <algorithm>
#include <bit>

namespace lanewise::abi {
namespace {

// What a difference costs, where a factor of two between extents costs 1.
/// The code may have a single lane, or have its lanes where the launch has no work-items.
constexpr unsigned wrongLanes = 128;
/// The code has lanes, but no fast form.
constexpr unsigned untuned = 64;

bool fillsLanes(uint32_t extent) {
  return extent > 2;
}

unsigned extentDistance(uint32_t extent, uint32_t wanted) {
  if (extent == wanted)
    return 0;
  const auto [less, more] = std::minmax(extent, wanted);
  return std::bit_width(more / std::max(less, 1U)) +
         (fillsLanes(less) == fillsLanes(more) ? 0 : wrongLanes);
}

std::string nameOf(const Extent& extent) {
  return "." + std::to_string(extent[0]) + "x" + std::to_string(extent[1]) + "x" +
         std::to_string(extent[2]);
}

} // namespace

std::string variantName(std::string_view kernel, const Specialization& key) {
  const auto& [groupSize, range, raggedGroups, separateBuffers] = key;
  const std::string shape = range[0] == 0       ? nameOf(groupSize)
                            : groupSize[0] == 0 ? nameOf(range)
                                                : nameOf(range) + ".in" + nameOf(groupSize);
  return std::string(kernel) + shape + (raggedGroups ? ".ragged" : "") +
         (separateBuffers ? "" : ".overlapping");
}

unsigned variantDistance(const Specialization& key, const Specialization& wanted) {
  const auto& [groupSize, range, raggedGroups, separateBuffers] = key;
  if (key == wanted)
    return 0;
  if (key == Specialization())
    return untuned;
  unsigned distance =
      (raggedGroups != wanted.raggedGroups) + (separateBuffers != wanted.separateBuffers);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    distance += extentDistance(groupSize[dimension], wanted.groupSize[dimension]) +
                extentDistance(range[dimension], wanted.range[dimension]);
  return distance;
}

bool suits(const Assumptions& assumes, const Specialization& wanted) {
  const auto& [groupSize, wholeGroups, smallRange, separateBuffers] = assumes;
  return (groupSize[0] == 0 || groupSize == wanted.groupSize) &&
         !(wholeGroups && wanted.raggedGroups) && !(smallRange && wanted == Specialization()) &&
         (!separateBuffers || wanted.separateBuffers);
}

} // namespace lanewise::abi
