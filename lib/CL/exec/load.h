// How busy other programs keep the machine.
#pragma once

#include "CL/exec/sync.h"

namespace lanewise::exec {

/// How many of the machine's threads are running or ready to, or 0 if `file` doesn't tell.
unsigned runnableThreads(const char* file = "/proc/loadavg") noexcept;

/// A moving average of the number of runnable threads that are not ours. Not thread-safe.
class Load {
public:
  explicit Load(unsigned machineCpus) : machineCpus_(machineCpus) {}

  /// Whether a new count is wanted. After a yes, the answer is no for a while.
  bool wantsCount(Nanoseconds time);
  void note(unsigned runnable, unsigned ours);
  /// Whether there are enough of them for every CPU.
  bool isFull() const { return others_ > machineCpus_ - 0.5; }

private:
  unsigned machineCpus_;
  double others_ = 0;
  /// The share of the next count in the average.
  double weight_ = 1;
  Nanoseconds lastCount_{};
};

} // namespace lanewise::exec
