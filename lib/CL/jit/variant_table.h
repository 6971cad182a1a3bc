// Decides which variants of a kernel to make, to keep and to run. It compiles nothing itself.
#pragma once

#include "CL/jit/program.h"

#include <unistd.h>

#include <atomic>
#include <vector>

namespace lanewise::jit {

/// A variant, or the promise of one. One thread settles it, once, and needs no lock for that.
class VariantSlot {
public:
  enum class State : uint8_t { Pending, Ready, Failed };

  void fill(Variant variant) {
    variant_ = std::move(variant);
    state_ = State::Ready;
  }
  void fail() { state_ = State::Failed; }

  State state() const { return state_; }
  /// The thread that was to settle it belongs to the parent of a fork.
  bool isOrphan() const { return state_ == State::Pending && process_ != getpid(); }
  const Variant& variant() const { return variant_; }

private:
  Variant variant_;
  std::atomic<State> state_ = State::Pending;
  pid_t process_ = getpid();
};

/// Once the table is full, a new variant replaces the one whose key was asked for longest ago. To
/// earn that, its own key must have been asked for a number of times since. The number starts at 1
/// and doubles with every `capacity` replacements, so a program that cycles through more shapes
/// than fit stops compiling. Not thread-safe.
class VariantTable {
public:
  static constexpr size_t capacity = 8;

  struct Choice {
    /// The nearest variant that is ready. It outlives its eviction.
    std::shared_ptr<const Variant> variant;
    /// If not null, the caller must see that this is settled with the variant that it asked for.
    std::shared_ptr<VariantSlot> toCompile;
  };

  bool empty() const { return entries_.empty(); }
  /// Gives an empty table its first variant.
  void start(const abi::Specialization& key, Variant variant);
  /// Notes a launch, and chooses its code. The table must not be empty.
  Choice choose(const abi::Specialization& wanted);

private:
  struct Entry {
    abi::Specialization key;
    std::shared_ptr<VariantSlot> slot;
    uint64_t lastWanted;

    bool isReady() const { return slot->state() == VariantSlot::State::Ready; }
  };

  /// A key that has no entry, and how often it has been asked for from the time `since` on.
  struct Candidate {
    abi::Specialization key;
    uint64_t since = 0;
    uint64_t launches = 0;
    uint64_t lastWanted = 0;
  };

  std::shared_ptr<VariantSlot> add(const abi::Specialization& key);
  const Entry& nearest(const abi::Specialization& wanted) const;
  std::vector<Entry>::const_iterator victim() const;
  bool admits(const abi::Specialization& key);

  /// In the order of their making. A replacement is one over the capacity until it is settled.
  std::vector<Entry> entries_;
  std::vector<Candidate> candidates_;
  /// Time, counted in launches.
  uint64_t now_ = 0;
  uint64_t replacements_ = 0;
};

} // namespace lanewise::jit
