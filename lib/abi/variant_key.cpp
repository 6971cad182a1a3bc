// Both functions bind every member of the key, so a new member doesn't compile until they use it.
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
/// The fast form may need separate buffers, which the launch doesn't have.
constexpr unsigned refusedOverlap = 16;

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

} // namespace

std::string variantName(std::string_view kernel, const Specialization& key) {
  const auto& [extent, separateBuffers] = key;
  return std::string(kernel) + "." + std::to_string(extent[0]) + "x" + std::to_string(extent[1]) +
         "x" + std::to_string(extent[2]) + (separateBuffers ? "" : ".overlapping");
}

unsigned variantDistance(const Specialization& key, const Specialization& wanted) {
  const auto& [extent, separateBuffers] = key;
  if (key == wanted)
    return 0;
  if (key == Specialization())
    return untuned;
  if (wanted == Specialization())
    return std::ranges::any_of(extent, fillsLanes) ? 1 : wrongLanes;
  unsigned distance = 0;
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    distance += extentDistance(extent[dimension], wanted.extent[dimension]);
  if (separateBuffers != wanted.separateBuffers)
    distance += separateBuffers ? refusedOverlap : 1;
  return distance;
}

} // namespace lanewise::abi
