#include "compiler/plan/choose_strategy.h"

#include "compiler/analysis/unbound_shapes.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/report.h"
#include "compiler/plan/estimates.h"
#include "compiler/plan/prices.h"
#include "compiler/target/target.h"

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Past these, vector code takes too long to compile or its private data too much cache.
constexpr unsigned largestKernel = 100'000;
constexpr uint64_t largestPrivateBytes = 64 << 10;
/// Programs that are written for x should stay with it unless another dimension is clearly better.
constexpr double leadOverX = 1.5;
/// Lanes also hide waits for memory, which the prices leave out.
constexpr double leadOverLanes = 1.15;
/// Without lanes, each barrier costs a save and a load for each work-item.
constexpr double leadOverBarriers = 1.5;
/// Rows that are transposed use whole cache lines.
constexpr double leadOverTransposing = 3;
/// A mixed form has two kinds of code to get wrong.
constexpr double leadOfMixed = 1.3;
/// Code with lanes takes about this many times as long to compile as code without.
constexpr double dearerLanes = 3;
/// Another width seldom gains a tenth, so only a kernel that runs for long tries it.
constexpr uint32_t neighbourPrice = 2000;
/// The estimates are not out by this factor.
constexpr double hopeless = 6;

/// A rival that is estimated to take `slowdown` times as long is that much less likely to win.
void addRival(Strategy& strategy, const abi::ForcedForm& form, double slowdown, double effort = 1) {
  constexpr double evenPrice = 500;
  if (slowdown < hopeless)
    strategy.rivals.push_back({form, uint32_t(evenPrice * effort * slowdown * slowdown)});
}

/// How far one work-item at a time must be ahead, for what the prices leave out.
double leadOfScalar(const KernelState& state, unsigned laneDimension) {
  const unsigned rowDimension = laneDimension == 0 ? 1 : 0;
  if (state.extent()[rowDimension] > 1 && readsId(*state.function, rowDimension) &&
      estimateRowGain(*state.function, laneDimension, rowDimension) == RowGain::Transposition)
    return leadOverTransposing;
  return state.traits.usesBarriers ? leadOverBarriers : leadOverLanes;
}

const char* obstacleToLanes(const KernelState& state) {
  if (!state.optimize)
    return "optimisation is disabled";
  if (!state.obstacle.empty())
    return state.obstacle.c_str();
  if (state.isQuick())
    return "that is quickest to compile";
  if (state.options.form.width == 1)
    return "that was asked for";
  if (state.function->getInstructionCount() > largestKernel)
    return "the kernel is too large";
  if (privateBytesOf(*state.function) > largestPrivateBytes)
    return "its private arrays are too large";
  return nullptr;
}

/// The dimension along which accesses are cheapest, among those that can fill the lanes.
void chooseLaneDimension(const KernelState& state, Strategy& strategy) {
  Function& function = *state.function;
  const unsigned lanes = state.target.wordsPerRegister();
  SmallVector<std::pair<double, unsigned>, 3> costs;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const unsigned extent = state.extent()[dimension];
    const bool mayFill = extent > 1 && state.extent()[0] < lanes;
    if (dimension != 0 && (extent == 1 || (!mayFill && !readsId(function, dimension))))
      continue;
    const double filled = extent == 0 ? lanes : std::min(extent, lanes);
    const double cost = costAlong(state.target, function, dimension, lanes) / filled;
    if (state.report)
      state.report->considered(Twine("lanes along ") + Twine("xyz"[dimension]), cost,
                               "vector instructions for each work-item");
    costs.emplace_back(dimension == 0 ? cost : cost * leadOverX, dimension);
  }
  sort(costs);
  strategy.laneDimension = costs.front().second;
  for (const auto& [cost, dimension] : drop_begin(costs))
    if (state.extent()[dimension] > 2)
      addRival(strategy, {.along = dimension + 1}, 2 * cost / costs.front().first);
}

} // namespace

Strategy chooseStrategy(const KernelState& state) {
  const abi::ForcedForm& forced = state.options.form;
  if (state.traits.usesSubGroups)
    return {};
  if (const char* reason = obstacleToLanes(state))
    return {.scalarReason = reason};
  Strategy strategy;
  if (forced.along != 0)
    strategy.laneDimension = forced.along - 1;
  else
    chooseLaneDimension(state, strategy);
  const bool isFree = forced == abi::ForcedForm();
  if (!isFree && !forced.serial)
    return strategy;
  if (state.extent()[strategy.laneDimension] == 1 && isFree)
    return {.scalarReason = "a thread has no neighbouring work-items"};

  const auto [price, serialLoops] = estimatePrices(state, strategy.laneDimension);
  const double within = price.within * leadOfScalar(state, strategy.laneDimension);
  const bool mayMix = !serialLoops.empty() && price.mixed * leadOfMixed < price.within;
  const double best =
      std::min({within, price.across, mayMix ? price.mixed * leadOfMixed : price.across});
  if (state.report) {
    const char* unit = "cycles for each work-item";
    state.report->considered("one work-item at a time", price.within, unit);
    state.report->considered("work-items on lanes", price.across, unit);
    if (!serialLoops.empty())
      state.report->considered("the same, with serial loops", price.mixed, unit);
  }
  if (isFree && best == within && best < price.across)
    strategy.scalarReason = "lanes would cost more than they gain";
  else
    strategy.hasSerialLoops = !serialLoops.empty() && (forced.serial || best < price.across);
  if (strategy.hasSerialLoops)
    for (BasicBlock* header : serialLoops)
      setMark(*header->getTerminator(), Mark::Serial);

  const uint32_t along = strategy.laneDimension + 1;
  if (!strategy.scalarReason)
    addRival(strategy, {.width = 1}, within / best);
  if (strategy.scalarReason || strategy.hasSerialLoops)
    addRival(strategy, {.along = along}, price.across / best,
             strategy.scalarReason ? dearerLanes : 1);
  if (!strategy.hasSerialLoops && mayMix)
    addRival(strategy, {.along = along, .serial = true}, leadOfMixed * price.mixed / best);
  return strategy;
}

abi::ForcedForm requestFor(const Strategy& strategy, const Form& form) {
  if (strategy.scalarReason)
    return {.width = 1};
  if (!form.smallRange)
    return {.along = form.laneDimension + 1, .general = true, .serial = strategy.hasSerialLoops};
  return {.width = form.width,
          .rows = form.rows,
          .along = form.laneDimension + 1,
          .transposes = form.transposes && form.rows > 1,
          .serial = strategy.hasSerialLoops};
}

std::vector<abi::Rival> rivalsOf(const KernelState& state, const Strategy& strategy,
                                 const Form& form) {
  // Such code runs launches of every kind, so no measurement would hold for the next.
  if (state.key == abi::Specialization())
    return {};
  std::vector<abi::Rival> rivals = strategy.rivals;
  if (form.width > 1 && form.smallRange && !state.traits.usesSubGroups) {
    auto addNeighbour = [&](auto change) {
      change(rivals.emplace_back(requestFor(strategy, form), neighbourPrice).form);
    };
    if (form.width * 2 <= std::min(state.extent()[form.laneDimension], widestVector) &&
        !form.transposes && !form.refills)
      addNeighbour([](abi::ForcedForm& next) { next.width *= 2; });
    if (form.width * 2 > state.target.wordsPerRegister())
      addNeighbour([](abi::ForcedForm& next) { next.width /= 2; });
    if (form.rows > 1)
      addNeighbour([](abi::ForcedForm& next) { next.rows = 1, next.transposes = false; });
    if (form.speculative)
      rivals.push_back(
          {requestFor(strategy, {.laneDimension = form.laneDimension}), neighbourPrice});
  }
  return rivals;
}

} // namespace lanewise::compiler
