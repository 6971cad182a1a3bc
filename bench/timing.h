// Times repeated work.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace lanewise::bench {

double secondsOf(auto&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median time of `work`, which runs at least five times and for at least `duration` seconds.
double medianSeconds(double duration, auto&& work) {
  std::vector<double> times;
  double total = 0;
  while (times.size() < 5 || total < duration)
    total += times.emplace_back(secondsOf(work));
  std::ranges::sort(times);
  return times[times.size() / 2];
}

} // namespace lanewise::bench
