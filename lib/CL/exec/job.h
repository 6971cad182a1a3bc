// A loop whose iterations several threads share.
#pragma once

#include "CL/exec/cpu.h"
#include "CL/exec/limits.h"
#include "CL/exec/sync.h"

#include <span>

namespace lanewise::exec {

/// The CPUs of a device.
struct Placement {
  unsigned threads = 1;
  /// The CPUs that a sub-device is kept to. Empty for the whole machine.
  CpuList cpus;
};

/// What to run.
struct Loop {
  /// Runs iterations [first, last). It must not throw.
  void (*body)(const void* closure, void* scratch, uint64_t first, uint64_t last);
  const void* closure;
  uint64_t iterations;
  /// Scratch memory for each thread.
  uint64_t scratchBytes = 0;
};

/// A loop being run. Each thread sits at a seat that holds a contiguous share of the iterations. It
/// works through that from the front, then steals from the back of the fullest seat.
class Job {
public:
  struct alignas(cacheLineBytes) Seat {
    /// The units still to do: the first in the low half, and the end in the high half.
    std::atomic<uint64_t> range;
    /// Guarded by whoever hands out the seats.
    bool taken;
    /// The CPU that it was taken for.
    unsigned cpu;
  };

  /// Deals the iterations out to `seats`, which must outlive the job.
  Job(const Loop& loop, std::span<Seat> seats);

  const Loop& loop() const { return loop_; }
  bool hasWork() const;
  /// Runs iterations until none is left to start.
  void work(Seat& own, void* scratch);

private:
  friend class Seating;
  bool steal(Seat& own);

  const Loop& loop_;
  std::span<Seat> seats_;
  /// Iterations in a unit: 1, unless their number needs more than 32 bits.
  uint64_t unit_;
  uint32_t largestChunk_;
};

/// Hands out seats so that a share of equal loops stays with the caches and the memory node of one
/// CPU, whichever thread starts them and in whatever order the others come. Not thread-safe.
class Seating {
public:
  explicit Seating(const CpuList& cpus);

  /// Takes the seat that `cpu` had last time if it is free, and else another. There must be one.
  Job::Seat& take(Job& job, unsigned cpu);

private:
  /// A CPU's last seat, by the number of seats. Numbers that are 16 apart share an entry.
  using Habits = std::array<uint16_t, 16>;
  /// By CPU. The last is for those that the process didn't have at first.
  std::vector<Habits> habits_;
};

} // namespace lanewise::exec
