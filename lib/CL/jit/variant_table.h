// Decides which keys of a kernel get a contest, and whose code stands in for a key that has none.
#pragma once

#include "CL/jit/contest.h"

#include <vector>

namespace lanewise::jit {

/// Once the table is full, a new key replaces the one that was asked for longest ago. To earn that,
/// it must have been asked for a number of times since. The number starts at 1 and doubles with
/// every `capacity` replacements, so a program that cycles through more shapes than fit stops
/// compiling. The default key takes no place, and is never replaced. Not thread-safe.
class VariantTable {
public:
  static constexpr size_t capacity = 16;

  /// Notes a launch. Null if its key has no contest.
  std::shared_ptr<Contest> find(const abi::Specialization& wanted);
  /// The contest with the nearest key whose champion can run the launch, or null.
  std::shared_ptr<Contest> nearest(const abi::Specialization& wanted) const;
  /// Notes that a key without a contest would like one, and says whether it has earned that.
  bool admits(const abi::Specialization& key);
  void add(const abi::Specialization& key, std::shared_ptr<Contest> contest);

private:
  struct Entry {
    abi::Specialization key;
    std::shared_ptr<Contest> contest;
    uint64_t lastWanted;
  };

  /// A key that has no entry, and how often it has been asked for from the time `since` on.
  struct Candidate {
    abi::Specialization key;
    uint64_t since = 0;
    uint64_t launches = 0;
    uint64_t lastWanted = 0;
  };

  bool isFull() const;
  std::vector<Entry>::const_iterator victim() const;

  std::vector<Entry> entries_;
  std::vector<Candidate> candidates_;
  /// Time, counted in launches.
  uint64_t now_ = 0;
  uint64_t replacements_ = 0;
};

} // namespace lanewise::jit
