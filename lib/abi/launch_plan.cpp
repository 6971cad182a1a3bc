#include "abi/launch_plan.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace lanewise::abi {
namespace {

/// Tiles for each thread, so that stealing can even out their cost.
constexpr uint64_t tilesPerThread = 16;

/// No variant works on more work-items at once.
constexpr uint64_t widestChunk = 64;

/// The cache lines and pages that a tile of this side touches, either way, stay at hand.
constexpr uint64_t transposedSide = 128;

uint64_t divideUp(uint64_t a, uint64_t b) {
  return a / b + (a % b != 0);
}

uint64_t saturatingProduct(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<uint64_t>::max() : product;
}

uint64_t volume(const Size3& size) {
  return saturatingProduct(saturatingProduct(size[0], size[1]), size[2]);
}

/// The largest divisor of `size` up to `limit`, preferring one that fills whole vectors.
uint64_t bestDivisor(uint64_t size, uint64_t limit) {
  const uint64_t granule = std::min({size & -size, std::bit_floor(limit), widestChunk});
  uint64_t divisor = std::min(size, limit) / granule * granule;
  while (size % divisor != 0)
    divisor -= granule;
  return divisor;
}

/// Cuts the range into boxes that are as long as possible along the lanes.
Size3 freeTileSize(const CodeInfo& code, const Size3& globalSize, unsigned threads) {
  uint64_t wanted = threads > 1 ? threads * tilesPerThread : 1;
  Size3 tile = globalSize;
  for (unsigned dimension = 0; code.transposes && dimension < 3; ++dimension) {
    tile[dimension] = std::min(tile[dimension], transposedSide);
    wanted = divideUp(wanted, divideUp(globalSize[dimension], tile[dimension]));
  }
  auto cut = [&](unsigned dimension) {
    const uint64_t size = tile[dimension];
    const uint64_t step = code.step[dimension];
    tile[dimension] = std::min(size, divideUp(divideUp(size, wanted), step) * step);
    wanted = divideUp(wanted, divideUp(size, tile[dimension]));
  };
  for (const unsigned dimension : {2U, 1U, 0U})
    if (dimension != code.laneDimension)
      cut(dimension);
  cut(code.laneDimension);
  return tile;
}

} // namespace

Size3 defaultLocalSize(const KernelTraits& traits, const Size3& globalSize, bool mustDivide,
                       unsigned threads) {
  // State saved across barriers should stay in the first-level cache.
  const uint64_t largest = traits.usesBarriers ? 256 : 1024;
  const uint64_t share = volume(globalSize) / (uint64_t{threads} * 4);
  uint64_t budget = std::bit_floor(std::clamp<uint64_t>(share, 16, largest));
  Size3 local{};
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const uint64_t size = globalSize[dimension];
    local[dimension] = bestDivisor(size, budget);
    if (!mustDivide && traits.usesGroups && local[dimension] * 4 < std::min(size, budget))
      local[dimension] = std::min(size, budget);
    budget /= local[dimension];
  }
  return local;
}

Specialization specializationFor(const KernelTraits& traits, const Launch& launch) {
  // A few work-items with loops would leave nearly all lanes idle, perhaps for long.
  if (traits.hasLoops && volume(launch.globalSize) <= 2)
    return {{1, 1, 1}};
  // A launch this small ends sooner than the faster code compiles.
  if (volume(launch.globalSize) < (traits.hasLoops ? 64 : 8192))
    return {};
  Specialization result{.separateBuffers = launch.separateBuffers != 0};
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    result.extent[dimension] =
        traits.usesGroups ? launch.localSize[dimension]
                          : std::bit_floor(std::min(launch.globalSize[dimension], 4 * widestChunk));
  return result;
}

uint64_t planTiles(const CodeInfo& code, Launch& launch, unsigned threads) {
  launch.tileSize =
      code.usesGroups ? launch.localSize : freeTileSize(code, launch.globalSize, threads);
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const uint64_t size = launch.globalSize[dimension];
    launch.groupCount[dimension] = divideUp(size, launch.localSize[dimension]);
    launch.tileCount[dimension] = divideUp(size, launch.tileSize[dimension]);
  }
  return volume(launch.tileCount);
}

uint64_t scratchBytes(const CodeInfo& code, const Launch& launch) {
  const uint64_t items = divideUp(volume(launch.localSize), widestChunk) * widestChunk;
  const uint64_t perItem = saturatingProduct(items, code.itemScratchBytes);
  const uint64_t fixed = launch.localArgumentBytes + code.fixedScratchBytes;
  return std::min(perItem, std::numeric_limits<uint64_t>::max() - fixed) + fixed;
}

} // namespace lanewise::abi
