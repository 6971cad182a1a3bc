// Decides which of two forms is faster, from pairs of times on like work.
#pragma once

#include <cstdint>
#include <tuple>

namespace lanewise::jit {

/// Tiles differ in cost and threads get interrupted, so it weighs the ratios of many pairs, and
/// waits until their mean stands clear of their spread.
class Duel {
public:
  enum class Verdict : uint8_t { Open, Holds, Falls };

  /// The times are in nanoseconds, for the same amount of work.
  void add(double champion, double challenger);

  /// Says what becomes of the champion. It holds unless it is clearly slower.
  Verdict verdict() const;
  /// The challenger's time over the champion's.
  double ratio() const;
  uint32_t pairs() const { return pairs_; }

  friend auto fields(Duel& duel) {
    return std::tie(duel.pairs_, duel.weight_, duel.squaredWeights_, duel.sum_, duel.squares_);
  }

private:
  uint32_t pairs_ = 0;
  /// A pair weighs the root of its shorter time: heavy tiles count most, but none decides alone. So
  /// the squares add up to the time measured.
  double weight_ = 0;
  double squaredWeights_ = 0;
  /// Of the logarithms of the ratios, weighted.
  double sum_ = 0;
  double squares_ = 0;
};

} // namespace lanewise::jit
