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

/// Groups this narrow leave most lanes idle, unless they are joined.
constexpr uint32_t widestJoined = 2;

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

/// Powers of two, few enough for launches to share them. A box of this size is no more than a
/// thread's share, so a chunk that fits in it leaves no thread idle.
Extent roundedRange(const Size3& globalSize, unsigned threads) {
  Size3 box{};
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    box[dimension] = std::bit_floor(std::min(globalSize[dimension], 4 * widestChunk));
  const uint64_t share = std::max<uint64_t>(volume(globalSize) / threads, 1);
  // Half a chunk more is better than lanes that stay empty.
  for (const unsigned dimension : {2U, 1U, 0U})
    while (box[dimension] > 1 && std::min(volume(box), 4 * widestChunk) > share + share / 2)
      box[dimension] /= 2;
  return {uint32_t(box[0]), uint32_t(box[1]), uint32_t(box[2])};
}

/// Cuts the range into boxes that are as long as possible along the lanes.
Size3 freeTileSize(const CodeInfo& code, const Size3& globalSize, unsigned threads) {
  if (threads == 1 && !code.transposes)
    return globalSize;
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

Specialization specializationFor(const KernelTraits& traits, const Launch& launch,
                                 unsigned threads) {
  Specialization key{.separateBuffers = launch.separateBuffers != 0};
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const uint64_t size = launch.globalSize[dimension];
    if (launch.globalOffset[dimension] + size >= smallRangeLimit)
      return {};
    if (traits.usesGroups) {
      key.groupSize[dimension] = launch.localSize[dimension];
      key.raggedGroups |= size % launch.localSize[dimension] != 0;
    }
  }
  const bool joins = !traits.cooperates && !key.raggedGroups && key.groupSize[0] <= widestJoined;
  if (!traits.usesGroups || joins)
    key.range = roundedRange(launch.globalSize, traits.hasLoops ? threads : 1);
  return key;
}

bool isTrifle(const KernelTraits& traits, const Launch& launch) {
  const uint64_t items = itemsOf(launch);
  return !traits.hasLoops && items < 8192 && items * traits.instructions < 4 << 20;
}

unsigned usefulThreads(const KernelTraits& traits, const Launch& launch, unsigned threads) {
  // So many instructions end before another thread could start.
  constexpr uint64_t fleeting = 32768;
  return isTrifle(traits, launch) && itemsOf(launch) * traits.instructions < fleeting ? 1 : threads;
}

uint64_t itemsOf(const Launch& launch) {
  return volume(launch.globalSize);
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
