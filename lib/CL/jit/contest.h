// Finds the fastest form of a kernel for one key. It compiles and runs nothing itself.
//
// The compiler's proposal is the first champion. The time that the kernel then takes earns the
// compiling of its rivals, one at a time: soon on a CPU that is idle anyway, and much later on a
// busy one. Each challenges the champion on tiles of real launches.
#pragma once

#include "CL/jit/duel.h"
#include "CL/jit/variant.h"

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

namespace lanewise::jit {

/// A form that has yet to be compiled. Times are in nanoseconds, added up over threads.
struct Entrant {
  abi::ForcedForm form;
  /// How long the kernel must run to earn it, even if no CPU is idle.
  uint64_t price = 0;
  /// About how long compiling it takes.
  uint64_t effort = 0;
};

/// How far a contest has come. The cache keeps it, so that the next process goes on from there.
struct Standing {
  /// The first of them is compiled next, or is the challenger.
  std::vector<Entrant> waiting;
  /// The first has been earned, or has come already.
  bool isOrdered = false;
  bool hasChampion = false;
  /// What the compiler was asked for, to make it.
  abi::ForcedForm champion;
  /// The forms that have run.
  std::vector<abi::ForcedForm> tried;
  /// The time that the kernel has run, and how much of that has paid for entrants.
  uint64_t spent = 0;
  uint64_t paid = 0;
  Duel duel;
  /// The results of the duels, in words.
  std::string record;
};

inline auto fields(Entrant& entrant) {
  return std::tie(entrant.form, entrant.price, entrant.effort);
}
inline auto fields(Standing& standing) {
  auto& [waiting, isOrdered, hasChampion, champion, tried, spent, paid, duel, record] = standing;
  return std::tie(waiting, isOrdered, hasChampion, champion, tried, spent, paid, duel, record);
}

/// Thread-safe. What launches call never waits for a lock, and drops a measurement instead.
class Contest : public std::enable_shared_from_this<Contest> {
public:
  /// Both are called under the contest's lock, and must leave the work to another thread.
  struct Staff {
    /// An order that `isEarned` must lead to a call of deliver(). Another may.
    std::function<void(Contest&, const abi::ForcedForm&, bool isEarned)> order;
    std::function<void(const Standing&)> save;
  };

  /// `champion` is there if the standing has one. What that has ordered counts as under way.
  Contest(Standing standing, std::optional<Variant> champion, Staff staff);

  /// Null until the first is delivered. Variants live as long as the contest.
  const Variant* champion() const { return champion_; }
  /// Null unless a duel is on.
  const Variant* challenger() const { return challenger_; }
  /// Nothing will change any more.
  bool isSettled() const { return isSettled_; }
  /// Whether the last launch was too short for new code to come during the next.
  bool isBrief() const { return isBrief_.load(std::memory_order_relaxed); }
  void setBrief(bool isBrief) { isBrief_.store(isBrief, std::memory_order_relaxed); }
  /// Why the champion is what it is.
  std::string reason() const;

  /// Whether code that was ordered for `form` is still of use.
  bool awaits(const abi::ForcedForm& form) const;
  /// Takes that code, or nothing if compiling it failed.
  void deliver(const abi::ForcedForm& form, std::optional<Variant> variant);
  /// Notes time that the kernel has run.
  void spend(uint64_t nanoseconds) noexcept;

  /// Whether the challenger goes first in a pair of runs, or takes a run that has no pair.
  bool toss();
  /// Notes the times of `challenger` and of the champion on like work. A time of 0 is missing, and
  /// the next call may supply it.
  void record(const Variant& challenger, std::array<double, 2> championAndChallenger) noexcept;

private:
  bool isNext(const abi::ForcedForm& form) const;
  void crown(const Variant& variant);
  void moveOn();
  void attend();

  mutable std::mutex mutex_;
  Standing standing_;
  Staff staff_;
  std::deque<Variant> variants_;
  std::array<double, 2> halves_{};
  /// The first pair meets cold code.
  bool isWarm_ = false;
  /// The first entrant has been ordered for an idle CPU.
  bool isOffered_ = false;
  /// The value of `spent_` when this process began, and when the standing was last saved.
  uint64_t spentBefore_;
  uint64_t spentAtSave_;

  std::atomic<const Variant*> champion_ = nullptr;
  std::atomic<const Variant*> challenger_ = nullptr;
  std::atomic<bool> isSettled_ = false;
  std::atomic<bool> isBrief_ = false;
  std::atomic<uint64_t> spent_;
  /// At this value of `spent_` there is something to do.
  std::atomic<uint64_t> due_ = 0;
  std::atomic<uint64_t> tosses_ = 0;
};

} // namespace lanewise::jit
