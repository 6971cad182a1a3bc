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
  const uint64_t units = (loop.iterations - 1) / unit_ + 1;
  largestChunk_ = std::max<uint64_t>(units / (seats.size() * chunksPerShare), 2);
  for (size_t i = 0; i < seats.size(); ++i) {
    const Range share{uint32_t(units * i / seats.size()), uint32_t(units * (i + 1) / seats.size())};
    seats[i].range.store(share.pack(), std::memory_order_relaxed);
    seats[i].taken = false;
  }
}

Job::Seat& Job::takeSeat(unsigned preferred) {
  size_t index = preferred % seats_.size();
  while (seats_[index].taken)
    index = (index + 1) % seats_.size();
  seats_[index].taken = true;
  return seats_[index];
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

} // namespace lanewise::exec
