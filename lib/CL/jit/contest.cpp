#include "CL/jit/contest.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace lanewise::jit {
namespace {

/// A run this long hardly notices that its code is cold.
constexpr double coldNanoseconds = 1e6;
/// Less running time than this is not worth a file.
constexpr uint64_t shortestSaved = 500'000;
/// An idle CPU compiles an entrant this many times sooner than a busy one.
constexpr uint64_t idleDiscount = 400;
constexpr size_t mostForms = 8;

std::string describe(const Variant& winner, const Variant& loser, double speed) {
  auto nameOf = [](const Variant& variant) {
    return variant.code.summary.substr(0, variant.code.summary.find(':'));
  };
  const int hundredths = std::lround(100 * speed);
  return "(" + nameOf(winner) + ") runs at " + std::to_string(hundredths) + "% of the speed of (" +
         nameOf(loser) + ")";
}

} // namespace

Contest::Contest(Standing standing, std::optional<Variant> champion, Staff staff)
    : standing_(std::move(standing)), staff_(std::move(staff)), spentBefore_(standing_.spent),
      spentAtSave_(standing_.spent), isSettled_(standing_.waiting.empty()),
      spent_(standing_.spent) {
  if (champion)
    champion_ = &variants_.emplace_back(std::move(*champion));
}

std::string Contest::reason() const {
  const std::lock_guard lock(mutex_);
  return standing_.record.empty() ? "estimated" : standing_.record;
}

bool Contest::awaits(const abi::ForcedForm& form) const {
  const std::lock_guard lock(mutex_);
  return isNext(form);
}

bool Contest::isNext(const abi::ForcedForm& form) const {
  return !standing_.waiting.empty() && standing_.waiting.front().form == form && !challenger_;
}

void Contest::deliver(const abi::ForcedForm& form, std::optional<Variant> variant) {
  const std::lock_guard lock(mutex_);
  if (!isNext(form))
    return;
  const bool isNew = variant && std::ranges::count(standing_.tried, variant->code.form) == 0;
  if (isNew && champion_) {
    challenger_ = &variants_.emplace_back(std::move(*variant));
    standing_.isOrdered = true;
    return;
  }
  if (isNew) {
    standing_.tried.push_back(variant->code.form);
    crown(variants_.emplace_back(std::move(*variant)));
  } else if (!champion_ && form == abi::ForcedForm()) {
    // Code without lanes asks less of the compiler, and is still better than quick code.
    standing_.waiting.front().form.width = 1;
  } else {
    standing_.waiting.erase(standing_.waiting.begin());
  }
  moveOn();
}

void Contest::spend(uint64_t nanoseconds) noexcept {
  if (spent_.fetch_add(nanoseconds, std::memory_order_relaxed) + nanoseconds < due_)
    return;
  try {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock)
      attend();
  } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the next call tries again.
  }
}

bool Contest::toss() {
  // The Thue-Morse sequence is fair over any stretch, and in step with no pattern of the tiles.
  return std::popcount(tosses_.fetch_add(1, std::memory_order_relaxed)) % 2 != 0;
}

void Contest::record(const Variant& challenger, std::array<double, 2> times) noexcept {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || &challenger != challenger_)
    return;
  if (times[0] == 0 || times[1] == 0) {
    const size_t side = times[0] == 0;
    halves_[side] = times[side];
    if (halves_[1 - side] == 0)
      return;
    times = std::exchange(halves_, {});
  }
  if (!std::exchange(isWarm_, true) && std::min(times[0], times[1]) < coldNanoseconds)
    return;
  Duel& duel = standing_.duel;
  duel.add(times[0], times[1]);
  const Duel::Verdict verdict = duel.verdict();
  try {
    if (verdict == Duel::Verdict::Open) {
      if (std::has_single_bit(duel.pairs()) || std::min(times[0], times[1]) >= coldNanoseconds)
        staff_.save(standing_);
      return;
    }
    const bool falls = verdict == Duel::Verdict::Falls;
    standing_.record += (standing_.record.empty() ? "measured: " : "; ") +
                        (falls ? describe(challenger, *champion_, 1 / duel.ratio())
                               : describe(*champion_, challenger, duel.ratio()));
    standing_.tried.push_back(challenger.code.form);
    challenger_ = nullptr;
    if (falls)
      crown(challenger);
    else
      standing_.waiting.erase(standing_.waiting.begin());
    moveOn();
  } catch (const std::bad_alloc&) {
    challenger_ = nullptr;
    isSettled_ = true;
  }
}

/// Makes the first entrant the champion. Its neighbours replace those of the old one.
void Contest::crown(const Variant& variant) {
  std::vector<Entrant>& waiting = standing_.waiting;
  standing_.champion = waiting.front().form;
  standing_.hasChampion = true;
  champion_ = &variant;
  waiting.erase(waiting.begin());
  std::erase_if(waiting, [](const Entrant& entrant) { return entrant.form.width > 1; });
  const uint64_t effort = variant.code.nanoseconds;
  for (const auto& [form, price] : variant.code.rivals)
    if (std::ranges::count(standing_.tried, form) == 0 &&
        std::ranges::count(waiting, form, &Entrant::form) == 0)
      waiting.push_back({form, effort / 100 * price, effort});
  std::ranges::sort(waiting, {}, &Entrant::price);
}

void Contest::moveOn() {
  if (standing_.tried.size() >= mostForms)
    standing_.waiting.clear();
  standing_.isOrdered = false;
  standing_.duel = {};
  halves_ = {};
  isWarm_ = isOffered_ = false;
  isSettled_ = standing_.waiting.empty();
  due_ = 0;
  // The first champion's standing follows from its code.
  if (standing_.tried.size() > 1 || spent_ != 0)
    staff_.save(standing_);
}

/// Orders the next entrant if its time has come, and saves each time that this process has spent
/// twice as much.
void Contest::attend() {
  due_ = UINT64_MAX;
  if (standing_.waiting.empty() || (standing_.isOrdered && standing_.hasChampion))
    return;
  const Entrant& next = standing_.waiting.front();
  const uint64_t spent = standing_.spent = spent_;
  const uint64_t earned = standing_.paid + next.price;
  const uint64_t offered = standing_.paid + next.price / idleDiscount;
  const bool orders = !standing_.isOrdered && spent >= earned;
  if (orders || (!standing_.isOrdered && !isOffered_ && spent >= offered)) {
    staff_.order(*this, next.form, orders);
    isOffered_ = true;
  }
  if (orders) {
    standing_.isOrdered = true;
    standing_.paid = earned;
  }
  const uint64_t step = std::max(shortestSaved, standing_.hasChampion ? next.price / 16 : 0);
  auto nextSave = [&] { return spentAtSave_ + std::max(spentAtSave_ - spentBefore_, step); };
  if (orders || spent >= nextSave()) {
    spentAtSave_ = spent;
    staff_.save(standing_);
  }
  due_ = std::min(nextSave(), standing_.isOrdered ? UINT64_MAX : isOffered_ ? earned : offered);
}

} // namespace lanewise::jit
