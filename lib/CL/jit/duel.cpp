#include "CL/jit/duel.h"

#include <algorithm>
#include <cmath>

namespace lanewise::jit {
namespace {

/// Past this, a pair says more about an interruption than about the code.
constexpr double widestRatio = 10;
/// The share by which a challenger must win.
constexpr double margin = 0.03;
constexpr double standardErrors = 3;
constexpr double chanceVariance = 0.25;
/// The nanoseconds that a duel measures.
constexpr double shortest = 2e5;
constexpr double longest = 1e9;
constexpr uint32_t mostPairs = 400;

} // namespace

void Duel::add(double champion, double challenger) {
  const double weight = std::sqrt(std::max(std::min(champion, challenger), 1.0));
  const double lead =
      std::log(std::clamp(challenger / std::max(champion, 1.0), 1 / widestRatio, widestRatio));
  ++pairs_;
  weight_ += weight;
  squaredWeights_ += weight * weight;
  sum_ += weight * lead;
  squares_ += weight * lead * lead;
}

Duel::Verdict Duel::verdict() const {
  const double time = squaredWeights_;
  // Short runs are easily upset, even twice in a row.
  if (pairs_ < (time < 10 * shortest ? 5 : 2))
    return Verdict::Open;
  const double mean = sum_ / weight_;
  const double samples = weight_ * weight_ / squaredWeights_;
  const double variance = std::max(squares_ / weight_ - mean * mean, 0.0);
  // Few samples may agree by chance, so they count as more spread than they are.
  const double error = std::sqrt((variance + chanceVariance / samples) / samples);
  // One pair, however heavy, may have been interrupted.
  const bool isClear =
      samples > 1.8 && std::abs(mean + margin) > standardErrors * error && time >= shortest;
  if (!isClear && (pairs_ < mostPairs || time < shortest) && (time < longest || pairs_ < 8))
    return Verdict::Open;
  return mean + error < -margin ? Verdict::Falls : Verdict::Holds;
}

double Duel::ratio() const {
  return pairs_ == 0 ? 1 : std::exp(sum_ / weight_);
}

} // namespace lanewise::jit
