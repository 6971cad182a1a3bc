#include "compiler/plan/choose_forms.h"

#include "compiler/analysis/unbound_shapes.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/report.h"
#include "compiler/plan/estimates.h"
#include "compiler/target/target.h"
#include "compiler/vectorize/stragglers.h"

#include <bit>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The machine instructions that running several vectors at once may grow a kernel to.
constexpr unsigned interleavedSizeBudget = 4000;
/// Past this, the addresses of the lanes no longer fit in registers.
constexpr unsigned widestScattered = 16;
/// The private arrays of a chunk should leave most of the first-level cache free.
constexpr double cachedPrivateBytes = 4096;
constexpr double spilledPrivateBytes = 64 << 10;
/// The work-items that a tile needs for its stragglers to fill a vector.
constexpr uint64_t fewestRefilled = 64;
/// A form that stands in has four ways for each access behind a test.
constexpr unsigned mostDoubledTests = 64;
constexpr unsigned longRow = 256;
constexpr unsigned mostRows = 4;
/// The rows of a kernel that transposes, and the instructions that each of them may have.
constexpr unsigned transposedRows = 8;
constexpr unsigned largestTransposed = 200;

bool refills(const KernelState& state, unsigned dimension) {
  const auto& [x, y, z] = state.extent();
  return (uint64_t{x} * y * z >= fewestRefilled || state.options.form.refills) &&
         hasStragglers(state, dimension);
}

/// Enough work-items at once to hide latency, as far as their values fit in registers.
unsigned chooseItems(const KernelState& state, const Pressure& pressure, unsigned lanes,
                     bool refills) {
  const double registerBits = state.target.vectorBits();
  // Without a loop to carry values, spilling costs less than waiting on long chains would.
  double items = 4.5 * registerBits / std::max(pressure.typicalBits, 32U);
  // Code that holds many values has enough chains of its own.
  items = std::min(items, 5 * state.target.abilities().vectorRegisters * registerBits /
                              std::max(pressure.liveBits, 1U));
  // This many lanes keep the arithmetic units busy while a loop's chain runs.
  const double busy = state.target.costs().chainsPerCycle * registerBits * pressure.cyclesPerBit;
  if (pressure.carriedBits != 0) {
    const double allRegisters =
        state.target.abilities().vectorRegisters * registerBits / pressure.carriedBits;
    items = std::clamp(busy, allRegisters / 2, allRegisters);
  }
  items = std::min(items,
                   interleavedSizeBudget * registerBits / std::max<uint64_t>(pressure.codeBits, 1));
  // A loop that would wait for its own chain has time to fetch them from the next level.
  const double privateBytes = std::max<uint64_t>(privateBytesOf(*state.function), 1);
  items = std::min(items, std::max(cachedPrivateBytes / privateBytes,
                                   std::min(state.target.costs().chainsPerCycle * registerBits *
                                                pressure.mostCyclesPerBit,
                                            spilledPrivateBytes / privateBytes)));
  if (pressure.updatesCounter)
    items = std::max(items, 4.0 * lanes);
  if (pressure.waitsForSlowestLane && (!refills || pressure.carriedBits != 0))
    items = std::min<double>(items, std::max<double>(1.5 * busy, lanes));
  const unsigned least =
      refills ? 2 * lanes
              : std::clamp(state.target.vectorBits() * 4 / 3 / std::max(pressure.typicalBits, 32U),
                           2U, lanes);
  return std::clamp(std::bit_floor(static_cast<unsigned>(items)), std::bit_floor(least),
                    refills ? widestRefilled : widestVector);
}

/// The most lanes that the kernel's accesses do well with.
unsigned widestFor(const Pressure& pressure, unsigned lanes) {
  // Rows a power of two apart compete for the eight ways of one cache set.
  if (pressure.walksRows)
    return lanes;
  return pressure.hasScatteredAccesses && !pressure.updatesCounter ? widestScattered : widestVector;
}

/// Runs several rows at once: up to `items` work-items if they share loads, and else up to
/// `independentItems`.
void chooseRows(const KernelState& state, unsigned items, unsigned independentItems, unsigned lanes,
                Form& form) {
  form.rowDimension = form.laneDimension == 0 ? 1 : 0;
  const unsigned extent = state.extent()[form.rowDimension];
  const unsigned most = std::min(extent & -extent, mostRows);
  if (most == 1)
    return;
  const RowGain gain = estimateRowGain(*state.function, form.laneDimension, form.rowDimension);
  if (gain == RowGain::Transposition && form.speculative && extent % transposedRows == 0 &&
      state.function->getInstructionCount() <= largestTransposed) {
    form.transposes = true;
    form.width = std::min(form.width, lanes);
    form.rows = transposedRows;
    return;
  }
  if (items <= lanes || gain == RowGain::Impossible)
    return;
  if (gain == RowGain::SharedLoads)
    form.width = std::min(form.width, std::max(items / most, lanes));
  form.rows =
      std::min((gain == RowGain::SharedLoads ? items : independentItems) / form.width, most);
}

/// Changes `fast` to what LANEWISE_FORM asks for, where the launch's shape allows it.
void force(const KernelState& state, Form& fast) {
  const abi::ForcedForm& forced = state.options.form;
  if (forced.width != 0)
    fast.width = std::min({forced.width, std::bit_floor(state.extent()[fast.laneDimension]),
                           fast.refills ? widestRefilled : widestVector});
  const bool transposes = forced.transposes && fast.speculative;
  const unsigned rows = transposes ? transposedRows : forced.rows;
  if (rows == 0 || fast.refills || state.waits || state.extent()[fast.rowDimension] % rows != 0)
    return;
  fast.rows = rows;
  fast.transposes = transposes;
  if (transposes)
    fast.width = std::min(fast.width, transposedRows);
}

/// The dimension along which one work-item follows another: where they stay nearest in memory.
unsigned chooseInnermost(const KernelState& state) {
  // In a group that cooperates, programs come to rely on the order of x first.
  if (state.traits.cooperates || state.waits || !state.obstacle.empty())
    return 0;
  unsigned best = 0;
  std::optional<double> least;
  for (const unsigned dimension : {1U, 2U}) {
    if (state.extent()[dimension] == 1 || !readsId(*state.function, dimension))
      continue;
    if (!least)
      least = 0.9 * spreadAlong(*state.function, 0);
    if (const double spread = spreadAlong(*state.function, dimension); spread < least)
      std::tie(best, least) = std::pair(dimension, spread);
  }
  return best;
}

bool hasEdges(const KernelState& state, const Form& general) {
  return countEdgeTests(*state.function, general.laneDimension, general.width) > 1;
}

std::optional<Form> chooseFastForm(const KernelState& state, const Form& general) {
  const abi::KernelTraits& traits = state.traits;
  const unsigned extent = state.extent()[general.laneDimension];
  if (extent < 2 || !state.optimize || !state.obstacle.empty() || state.options.form.general ||
      state.isQuick() || (state.waits && traits.usesSubGroups) ||
      state.function->getInstructionCount() >= hugeFunction)
    return std::nullopt;
  Form fast{.width = general.width,
            .laneDimension = general.laneDimension,
            .speculative = !traits.usesBarriers,
            .smallRange = true};
  if (traits.usesGroups)
    fast.groupSize = state.extent();
  if (traits.usesSubGroups) {
    const auto& [x, y, z] = state.extent();
    fast.linear = x % fast.width != 0 && y * z > 1;
    fast.masked = x * y * z % fast.width != 0;
    fast.speculative &= x % fast.width == 0;
    return fast;
  }

  fast.refills = refills(state, fast.laneDimension);
  const Pressure pressure =
      estimatePressure(state.target, *state.function, fast.laneDimension, general.width);
  const unsigned items = chooseItems(state, pressure, general.width, fast.refills);
  unsigned widest = std::min(items, widestFor(pressure, general.width));
  // The last steps of a tree have few work-items, and run a whole chunk for them.
  if (traits.usesBarriers)
    widest = std::min(widest, std::max(extent / 4, widestVector / 2));
  // The chunks at both ends of a row go to the general form, so a short row needs narrow ones.
  if (!traits.usesGroups && extent < longRow && hasEdges(state, general))
    widest = std::min(widest, std::max(general.width, extent / 8));
  fast.width = std::min(widest, std::bit_floor(extent));
  // Code that cuts its ids into warps or short rows has neighbours only within those.
  auto scatteredAt = [&](unsigned width) {
    return countScattered(*state.function, general.laneDimension, width);
  };
  for (const unsigned fewest = scatteredAt(general.width);
       fast.width > general.width && scatteredAt(fast.width) > fewest;)
    fast.width /= 2;
  if (traits.usesGroups)
    while (fast.width > general.width && extent % fast.width != 0)
      fast.width /= 2;
  if (!fast.refills && !state.waits)
    chooseRows(state, items, widest, general.width, fast);
  force(state, fast);
  fast.masked = traits.usesBarriers && extent % fast.width != 0;
  return fast;
}

} // namespace

Forms chooseScalarForms(const KernelState& state) {
  const bool hasGroups = state.traits.usesGroups;
  if (state.extent()[0] == 0 || state.key.raggedGroups || !state.optimize || state.isQuick())
    return {};
  return {.fast = {{.laneDimension = chooseInnermost(state),
                    .smallRange = true,
                    .groupSize = hasGroups ? state.extent() : abi::Extent()}}};
}

Forms chooseVectorForms(const KernelState& state, unsigned laneDimension) {
  const abi::ForcedForm& forced = state.options.form;
  Form general{
      .width = state.target.wordsPerRegister(), .laneDimension = laneDimension, .masked = true};
  if (state.traits.usesSubGroups) {
    if (state.report && !state.obstacle.empty())
      state.report->summary("no fast form: " + state.obstacle);
    general = {.width = state.traits.subGroupSize, .linear = true, .masked = true};
  }
  Forms forms{general};
  const std::optional<Form> fast = chooseFastForm(state, general);
  if (!fast)
    return forms;
  if (fast->speculative && !general.linear) {
    const Doubt doubt =
        estimateDoubt(state.target, *state.function, general.laneDimension, general.width);
    if (doubt == Doubt::OnlyGathers || forced.cascades) {
      forms.general = {.laneDimension = general.laneDimension};
      if (fast->width > general.width) {
        Form& narrow = forms.fast.emplace_back(*fast);
        narrow.width = general.width;
        narrow.rows = 1;
      }
    } else {
      forms.general.standsIn =
          (doubt == Doubt::SomeGathers || hasEdges(state, general)) &&
          countEdgeTests(*state.function, general.laneDimension, general.width) <= mostDoubledTests;
    }
  }
  // Where values are wide or work-items few, more lanes would only make more code.
  if (!general.linear)
    forms.general.width = std::min(forms.general.width, std::max(fast->width, 2U));
  forms.fast.push_back(*fast);
  return forms;
}

} // namespace lanewise::compiler
