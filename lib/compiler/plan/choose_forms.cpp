#include "compiler/plan/choose_forms.h"

#include "compiler/analysis/unbound_shapes.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/report.h"
#include "compiler/plan/estimates.h"
#include "compiler/target/target.h"
#include "compiler/vectorize/stragglers.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include <bit>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Past these, vector code takes too long to compile or its private data too much cache.
constexpr unsigned largestKernel = 100'000;
constexpr uint64_t largestPrivateBytes = 64 << 10;
/// The machine instructions that running several vectors at once may grow a kernel to.
constexpr unsigned interleavedSizeBudget = 4000;
constexpr unsigned widestVector = 64;
/// Past this, the addresses of the lanes no longer fit in registers.
constexpr unsigned widestScattered = 16;
/// The private arrays of a chunk should leave most of the first-level cache free.
constexpr double cachedPrivateBytes = 4096;
/// The work-items that a tile needs for its stragglers to fill a vector.
constexpr uint64_t fewestRefilled = 64;
/// A form that stands in has four ways for each access behind a test.
constexpr unsigned mostDoubledTests = 64;
constexpr unsigned longRow = 256;
constexpr unsigned mostRows = 4;
/// The rows of a kernel that transposes, and the instructions that each of them may have.
constexpr unsigned transposedRows = 8;
constexpr unsigned largestTransposed = 200;
/// Programs that are written for x should stay with it unless another dimension is clearly better.
constexpr double leadOverX = 1.5;
/// Scalar code also waits on latency and mispredicts, so it has to be well ahead.
constexpr double leadOverVectors = 1.6;

/// Why the kernel must run one work-item at a time, if it must.
const char* obstacle(const KernelState& state) {
  if (!state.optimize)
    return "optimisation is disabled";
  if (state.options.form.width == 1)
    return "LANEWISE_FORM asks for it";
  if (state.function->getInstructionCount() > largestKernel)
    return "the kernel is too large";
  if (privateBytesOf(*state.function) > largestPrivateBytes)
    return "its private arrays are too large";
  return state.obstacle.empty() ? nullptr : state.obstacle.c_str();
}

/// The dimension along which accesses are cheapest, among those that can fill the lanes.
unsigned chooseLaneDimension(const KernelState& state, const abi::Specialization& specialization,
                             unsigned lanes) {
  Function& function = *state.function;
  unsigned best = 0;
  double bestCost = 0;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const unsigned extent = specialization.extent[dimension];
    const bool mayFill = extent > 1 && specialization.extent[0] < lanes;
    if (dimension != 0 && (extent == 1 || (!mayFill && !readsId(function, dimension))))
      continue;
    const double filled = extent == 0 ? lanes : std::min(extent, lanes);
    const double cost = costAlong(state.target, function, dimension, lanes) / filled;
    if (state.report)
      state.report->considered(Twine("lanes along ") + Twine("xyz"[dimension]), cost,
                               "vector instructions for each work-item");
    const double biased = dimension == 0 ? cost : cost * leadOverX;
    if (dimension == 0 || biased < bestCost)
      std::tie(best, bestCost) = std::pair(dimension, biased);
  }
  return best;
}

/// Whether LLVM can vectorise the loop at `header`, which it tries on a copy.
bool vectorizesByItself(const KernelState& state, const BasicBlock& header) {
  ValueToValueMapTy copies;
  Function* trial = CloneFunction(state.function, copies);
  const WeakTrackingVH scalarLoop = copies[&header];
  state.optimizer.run(*trial, "loop-vectorize");
  // The original loop is then the remainder, and says so.
  const DominatorTree dominators(*trial);
  const LoopInfo loops(dominators);
  const Loop* loop = scalarLoop ? loops.getLoopFor(cast<BasicBlock>(scalarLoop)) : nullptr;
  const bool vectorized = loop && getBooleanLoopAttribute(loop, "llvm.loop.isvectorized");
  trial->eraseFromParent();
  return vectorized;
}

bool refills(const KernelState& state, const abi::Specialization& specialization,
             unsigned dimension) {
  const auto& [x, y, z] = specialization.extent;
  return (uint64_t{x} * y * z >= fewestRefilled || state.options.form.refills) &&
         hasStragglers(state, dimension);
}

/// Why the kernel is faster one work-item at a time, if it is.
const char* scalarAdvantage(const KernelState& state, const abi::Specialization& specialization,
                            const Form& form) {
  if (const unsigned extent = specialization.extent[form.laneDimension]; extent == 1 || extent == 2)
    return "there are too few neighbouring work-items to fill a vector";
  if (state.traits.usesBarriers)
    return nullptr;
  if (const BasicBlock* loop = findRowLoop(*state.function, form.laneDimension, form.width);
      loop && vectorizesByItself(state, *loop))
    return "each work-item walks along a row of its own, so that loop is vectorised instead";
  const std::optional<HotCosts> hot =
      estimateHotCosts(state.target, *state.function, form.laneDimension, form.width,
                       refills(state, specialization, form.laneDimension));
  if (!hot)
    return nullptr;
  if (state.report) {
    const char* unit = "scalar instructions in the hottest code";
    state.report->considered("one work-item at a time", hot->scalar, unit);
    state.report->considered(Twine(form.width) + " at a time", hot->vector, unit);
  }
  return hot->vector > leadOverVectors * hot->scalar
             ? "its hottest code does little but gather and scatter"
             : nullptr;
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
  items =
      std::min(items, cachedPrivateBytes / std::max<uint64_t>(privateBytesOf(*state.function), 1));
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
void chooseRows(const KernelState& state, const abi::Specialization& specialization, unsigned items,
                unsigned independentItems, unsigned lanes, Form& form) {
  form.rowDimension = form.laneDimension == 0 ? 1 : 0;
  const unsigned extent = specialization.extent[form.rowDimension];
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
void force(const abi::ForcedForm& forced, const abi::Specialization& specialization, Form& fast) {
  if (forced.width != 0)
    fast.width = std::min({forced.width, std::bit_floor(specialization.extent[fast.laneDimension]),
                           fast.refills ? widestRefilled : widestVector});
  const bool transposes = forced.transposes && fast.speculative;
  const unsigned rows = transposes ? transposedRows : forced.rows;
  if (rows == 0 || fast.refills || specialization.extent[fast.rowDimension] % rows != 0)
    return;
  fast.rows = rows;
  fast.transposes = transposes;
  if (transposes)
    fast.width = std::min(fast.width, transposedRows);
}

bool hasEdges(const KernelState& state, const Form& general) {
  return countEdgeTests(*state.function, general.laneDimension, general.width) > 1;
}

std::optional<Form> chooseFastForm(const KernelState& state,
                                   const abi::Specialization& specialization, const Form& general) {
  const abi::KernelTraits& traits = state.traits;
  const unsigned extent = specialization.extent[general.laneDimension];
  if (extent < 2 || !state.optimize || !state.obstacle.empty() || state.options.form.general ||
      state.function->getInstructionCount() >= hugeFunction)
    return std::nullopt;
  Form fast{.width = general.width,
            .laneDimension = general.laneDimension,
            .speculative = !traits.usesBarriers,
            .smallRange = true,
            .separateBuffers = state.form.separateBuffers};
  if (traits.usesGroups)
    fast.groupSize = specialization.extent;
  if (traits.usesSubGroups) {
    const auto& [x, y, z] = specialization.extent;
    fast.linear = x % fast.width != 0 && y * z > 1;
    fast.masked = x * y * z % fast.width != 0;
    fast.speculative &= x % fast.width == 0;
    return fast;
  }

  fast.refills = refills(state, specialization, fast.laneDimension);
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
  if (!fast.refills)
    chooseRows(state, specialization, items, widest, general.width, fast);
  force(state.options.form, specialization, fast);
  fast.masked = traits.usesBarriers && extent % fast.width != 0;
  return fast;
}

} // namespace

Forms chooseForms(const KernelState& state, const abi::Specialization& specialization) {
  auto scalarForm = [&](const char* reason) {
    if (state.report)
      state.report->summary(Twine("width 1: ") + reason);
    return Forms{};
  };
  const abi::ForcedForm& forced = state.options.form;
  Form general;
  if (state.traits.usesSubGroups) {
    if (state.report && !state.obstacle.empty())
      state.report->summary("no fast form: " + state.obstacle);
    general = {.width = state.traits.subGroupSize, .linear = true, .masked = true};
  } else if (const char* reason = obstacle(state)) {
    return scalarForm(reason);
  } else {
    general = {.width = state.target.wordsPerRegister(), .masked = true};
    general.laneDimension = forced.along != 0
                                ? forced.along - 1
                                : chooseLaneDimension(state, specialization, general.width);
    if (const char* reason =
            forced == abi::ForcedForm() ? scalarAdvantage(state, specialization, general) : nullptr)
      return scalarForm(reason);
  }
  Forms forms{general};
  const std::optional<Form> fast = chooseFastForm(state, specialization, general);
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
  forms.fast.push_back(*fast);
  return forms;
}

} // namespace lanewise::compiler
