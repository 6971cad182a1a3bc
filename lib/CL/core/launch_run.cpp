#include "CL/core/launch_run.h"

#include "CL/core/device.h"
#include "CL/core/trace.h"
#include "abi/launch_plan.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ctime>

namespace lanewise::core {
namespace {

/// What a run that may change its code holds, so that the new code finds room.
constexpr uint64_t spareScratchBytes = 1 << 20;
constexpr double shortestTurn = 100'000;
/// A run looks for new code this often.
constexpr uint64_t slicesPerThread = 16;
/// After a launch this long, the next is expected to last until new code comes.
constexpr uint64_t longLaunchNanoseconds = 5'000'000;

/// Unlike the time of day, this stands still while another thread has the CPU.
double threadNanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e9 * time.tv_sec + time.tv_nsec;
}

class Run {
public:
  Run(const jit::LaunchCode& code, const TiledLaunch& planned, const void* arguments,
      unsigned threads)
      : contest_(code.contest.get()), standIn_(code.standsIn ? code.variant : nullptr),
        first_(code.variant), plan_(planned), arguments_(arguments), threads_(threads) {
    if (!contest_)
      return;
    if (const jit::Variant* champion = contest_->champion(); champion && champion != first_)
      if (const TiledLaunch plan(plan_.launch, infoOf(champion), threads);
          plan.scratchBytes <= maxAllocationBytes())
        std::tie(first_, plan_) = std::pair(champion, plan);
  }

  void on(exec::Runner& runner) {
    if (!contest_ || contest_->isSettled()) {
      runPlainly(runner);
    } else if (first_ == contest_->champion() && !contest_->challenger() && contest_->isBrief()) {
      const exec::Nanoseconds start = exec::now();
      runPlainly(runner);
      const uint64_t time = (exec::now() - start).count();
      contest_->setBrief(time < longLaunchNanoseconds);
      contest_->spend(time * std::min<uint64_t>(threads_, plan_.tiles));
    } else {
      const exec::Nanoseconds start = exec::now();
      planForOthers();
      forEachSlice(runner, [&](void* scratch, uint64_t first, uint64_t last) {
        runWatched(scratch, first, last);
      });
      contest_->setBrief(uint64_t((exec::now() - start).count()) < longLaunchNanoseconds);
    }
    if (trace::enabled())
      annotate();
  }

private:
  static const abi::CodeInfo& infoOf(const jit::Variant* variant) { return variant->code.info; }

  void forEachSlice(exec::Runner& runner, const auto& body) const {
    if (!infoOf(first_).waits)
      return runner.forEach(plan_.tiles, plan_.scratchBytes, body);
    // Each thread that comes takes the earliest tile that nobody has started.
    std::atomic<uint64_t> next = 0;
    runner.forEach(std::min<uint64_t>(plan_.tiles, threads_), plan_.scratchBytes,
                   [&](void* scratch, uint64_t, uint64_t) {
                     for (uint64_t tile = 0; (tile = next++) < plan_.tiles;)
                       body(scratch, tile, tile + 1);
                   });
  }

  void runPlainly(exec::Runner& runner) const {
    forEachSlice(runner, [&](void* scratch, uint64_t first, uint64_t last) {
      first_->entry(arguments_, &plan_.launch, scratch, first, last);
    });
  }

  /// Cuts tiles that also suit the challenger or, with code that stands in, whatever may come.
  void planForOthers() {
    abi::CodeInfo layout = infoOf(first_);
    const jit::Variant* challenger = contest_->challenger();
    uint64_t scratchBytes = std::max(plan_.scratchBytes, spareScratchBytes);
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const uint64_t likely = std::min<uint64_t>(
          plan_.launch.globalSize[dimension] / (4 * threads_), dimension == 0 ? 64 : 8);
      layout.step[dimension] = std::max<uint64_t>(
          layout.step[dimension], challenger ? infoOf(challenger).step[dimension]
                                  : first_ != contest_->champion() ? std::bit_floor(likely)
                                                                   : 1);
    }
    if (challenger) {
      layout.transposes |= infoOf(challenger).transposes;
      if (infoOf(first_).step[layout.laneDimension] == 1)
        layout.laneDimension = infoOf(challenger).laneDimension;
      if (const uint64_t needed = abi::scratchBytes(infoOf(challenger), plan_.launch);
          needed <= maxAllocationBytes())
        scratchBytes = std::max(scratchBytes, needed);
    }
    plan_ = TiledLaunch(plan_.launch, layout, threads_);
    // One thread would take all tiles in one go.
    if (threads_ == 1 && !layout.usesGroups)
      plan_ = TiledLaunch(plan_.launch, layout, 2);
    plan_.scratchBytes = scratchBytes;
  }

  /// Whether `variant` can take over tiles that were not cut for it, and do itself justice.
  bool fits(const jit::Variant* variant) const {
    if (!variant || variant == first_)
      return variant != nullptr;
    const abi::CodeInfo& info = infoOf(variant);
    for (unsigned dimension = 0; dimension < 3 && !info.usesGroups; ++dimension)
      if (const uint64_t side = plan_.launch.tileSize[dimension];
          side % info.step[dimension] != 0 && side < 8 * info.step[dimension] &&
          side != plan_.launch.globalSize[dimension])
        return false;
    return info.usesGroups == infoOf(first_).usesGroups &&
           abi::scratchBytes(info, plan_.launch) <= plan_.scratchBytes;
  }

  /// How much longer a launch takes than its work, because its last tiles leave threads idle.
  double unevenness(const jit::Variant* variant) const {
    const uint64_t tiles = TiledLaunch(plan_.launch, infoOf(variant), threads_).tiles;
    const double rounds = 1.0 * tiles / threads_;
    return rounds > 4 ? 1 : std::ceil(rounds) / rounds;
  }

  void runWatched(void* scratch, uint64_t first, uint64_t last) {
    const uint64_t most =
        std::max<uint64_t>(plan_.tiles / (uint64_t{threads_} * slicesPerThread), 2);
    while (first != last) {
      const uint64_t count = std::min(last - first, most);
      const jit::Variant* champion = contest_->champion();
      const jit::Variant* challenger = contest_->challenger();
      if (!fits(champion))
        std::tie(champion, challenger) = std::pair(first_, nullptr);
      if (champion != latest_)
        latest_ = champion;
      if (fits(challenger) && challenger != champion) {
        first +=
            runDuel({champion, challenger}, scratch, first, std::min(count, duelTiles_.load()));
        continue;
      }
      const exec::Nanoseconds start = exec::now();
      champion->entry(arguments_, &plan_.launch, scratch, first, first + count);
      contest_->spend((exec::now() - start).count());
      first += count;
    }
  }

  /// Gives each side half of `count` tiles, or one side the only one. Returns how many have run.
  uint64_t runDuel(const std::array<const jit::Variant*, 2>& sides, void* scratch, uint64_t first,
                   uint64_t count) {
    challenger_ = sides[1];
    const uint64_t each = std::max<uint64_t>(count / 2, 1);
    const unsigned turns = count > 1 ? 2 : 1;
    std::array<double, 2> times{};
    unsigned side = contest_->toss();
    for (unsigned turn = 0; turn < turns; ++turn, side = 1 - side) {
      const double start = threadNanoseconds();
      sides[side]->entry(arguments_, &plan_.launch, scratch, first + turn * each,
                         first + (turn + 1) * each);
      const double time = std::max(threadNanoseconds() - start, 1.0);
      contest_->spend(time);
      times[side] = time * unevenness(sides[side]);
    }
    if (std::min(times[0], times[1]) < shortestTurn && each * turns == duelTiles_)
      duelTiles_ = 4 * each * turns;
    contest_->record(*sides[1], times);
    return turns * each;
  }

  void annotate() const {
    const jit::Variant* last = latest_ ? latest_.load() : first_;
    trace::annotate("variant", last->code.entryName);
    trace::annotate("form", last->code.summary);
    trace::annotate("choice", last == standIn_ ? "stands in" : contest_->reason());
    if (last != first_)
      trace::annotate("first form", first_->code.summary);
    if (const jit::Variant* challenger = challenger_)
      trace::annotate("challenger", challenger->code.summary);
    if (!last->code.transformations.empty())
      trace::annotate("transformations", last->code.transformations);
  }

  jit::Contest* contest_;
  const jit::Variant* standIn_;
  /// The code that the run starts with.
  const jit::Variant* first_;
  TiledLaunch plan_;
  const void* arguments_;
  unsigned threads_;
  /// Grows until a turn is long enough to time. A bad challenger then costs little.
  std::atomic<uint64_t> duelTiles_ = std::max<uint64_t>(plan_.tiles / 1024 * 2, 2);
  /// What else has run, for the timeline.
  std::atomic<const jit::Variant*> latest_ = nullptr;
  std::atomic<const jit::Variant*> challenger_ = nullptr;
};

} // namespace

TiledLaunch::TiledLaunch(const abi::Launch& sizes, const abi::CodeInfo& code, unsigned threads)
    : launch(sizes), tiles(abi::planTiles(code, launch, threads)),
      scratchBytes(abi::scratchBytes(code, launch)) {}

void runLaunch(exec::Runner& runner, const jit::LaunchCode& code, const TiledLaunch& planned,
               const void* arguments, unsigned threads) {
  Run(code, planned, arguments, threads).on(runner);
}

} // namespace lanewise::core
