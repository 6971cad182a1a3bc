#include "CL/exec/job.h"

#include <algorithm>

namespace lanewise::exec {
namespace {

/// A chunk in progress can't be stolen, so none is more than this fraction of a share.
constexpr uint32_t chunksPerShare = 16;

struct Range {
  uint32_t first;
  uint32_t end;

  static Range unpack(uint64_t word) { return {uint32_t(word), uint32_t(word >> 32)}; }
  uint64_t pack() const { return uint64_t{end} << 32 | first; }
  uint32_t size() const { return end - first; }
};

} // namespace

Job::Job(const Loop& loop, std::span<Seat> seats)
    : loop_(loop), seats_(seats), unit_((loop.iterations >> 31) + 1) {
  // Divisions are much of the cost of a small launch.
  const uint32_t units = unit_ == 1 ? loop.iterations : (loop.iterations - 1) / unit_ + 1;
  const uint32_t count = seats.size();
  const uint32_t each = units / count;
  const uint32_t over = units % count;
  largestChunk_ = std::max(each / chunksPerShare, 2U);
  Range share{0, 0};
  for (uint32_t i = 0; i < count; ++i) {
    share = {share.end, share.end + each + (i < over)};
    seats[i].range.store(share.pack(), std::memory_order_relaxed);
    seats[i].taken = false;
  }
}

bool Job::hasWork() const {
  return std::ranges::any_of(seats_, [](const Seat& seat) {
    return Range::unpack(seat.range.load(std::memory_order_relaxed)).size() != 0;
  });
}

void Job::work(Seat& own, void* scratch) {
  do {
    uint64_t word = own.range.load(std::memory_order_relaxed);
    for (Range left = Range::unpack(word); left.size() != 0; left = Range::unpack(word)) {
      const uint32_t split = left.first + std::clamp(left.size() / 4, 1U, largestChunk_);
      if (!own.range.compare_exchange_weak(word, Range{split, left.end}.pack(),
                                           std::memory_order_relaxed))
        continue;
      const uint64_t first = left.first * unit_;
      const uint64_t count = std::min((split - left.first) * unit_, loop_.iterations - first);
      loop_.body(loop_.closure, scratch, first, first + count);
      word = own.range.load(std::memory_order_relaxed);
    }
  } while (steal(own));
}

bool Job::steal(Seat& own) {
  for (;;) {
    Seat* victim = nullptr;
    Range fullest{0, 0};
    for (Seat& seat : seats_) {
      const Range left = Range::unpack(seat.range.load(std::memory_order_relaxed));
      if (left.size() > fullest.size()) {
        victim = &seat;
        fullest = left;
      }
    }
    if (!victim)
      return false;
    const uint32_t split = fullest.first + fullest.size() / 2;
    uint64_t expected = fullest.pack();
    if (victim->range.compare_exchange_strong(expected, Range{fullest.first, split}.pack(),
                                              std::memory_order_relaxed)) {
      own.range.store(Range{split, fullest.end}.pack(), std::memory_order_relaxed);
      return true;
    }
  }
}

Seating::Seating(const CpuList& cpus) : habits_(cpus.empty() ? 1 : cpus.back() + 2) {
  for (size_t rank = 0; rank < cpus.size(); ++rank)
    habits_[cpus[rank]].fill(rank);
}

Job::Seat& Seating::take(Job& job, unsigned cpu) {
  const std::span<Job::Seat> seats = job.seats_;
  Habits& habits = habits_[std::min<size_t>(cpu, habits_.size() - 1)];
  uint16_t& habit = habits[seats.size() % habits.size()];
  const size_t usual = habit < seats.size() ? habit : habit % seats.size();
  size_t index = usual;
  while (seats[index].taken)
    index = (index + 1) % seats.size();
  // Two CPUs that want one seat part for good. A second thread on one CPU changes nothing.
  if (index != usual && seats[usual].cpu != cpu)
    habit = index;
  seats[index].taken = true;
  seats[index].cpu = cpu;
  return seats[index];
}

} // namespace lanewise::exec
