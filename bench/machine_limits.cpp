// Measures what the machine can do, in plain C++ on all cores. Prints the bytes a second that it
// reads and writes in a triad, the bytes a second that it only reads, and its float operations a
// second in fused multiply-adds.
#include "timing.h"

#include <sys/mman.h>

#include <iostream>
#include <thread>

namespace {

#ifdef __AVX512F__
using Vector = float __attribute__((vector_size(64)));
#else
using Vector = float __attribute__((vector_size(32)));
#endif

/// For each thread and array: far more than a cache holds.
constexpr size_t arrayBytes = 128 << 20;
constexpr size_t arrayLength = arrayBytes / sizeof(Vector);
constexpr size_t chains = 12;
constexpr size_t chainLength = 4'000'000;

const unsigned threads = std::thread::hardware_concurrency();

/// The amount a second when each thread does `amount` in `work(thread)`.
double rateOnAllCores(double amount, auto work) {
  return amount * threads / lanewise::bench::medianSeconds(0.3, [&] {
           std::vector<std::jthread> pool;
           pool.reserve(threads);
           for (unsigned thread = 0; thread < threads; ++thread)
             pool.emplace_back(work, thread);
         });
}

void keep(Vector value) {
  asm volatile("" : : "m"(value) : "memory");
}

} // namespace

int main() {
  const size_t bytes = 3 * arrayBytes * threads;
  auto* memory = static_cast<Vector*>(std::aligned_alloc(2 << 20, bytes));
  madvise(memory, bytes, MADV_HUGEPAGE);
  std::fill_n(memory, bytes / sizeof(Vector), Vector{} + 1);

  const double triad = rateOnAllCores(3 * arrayBytes, [&](unsigned thread) {
    Vector* own = memory + 3 * arrayLength * thread;
    for (size_t at = 0; at < arrayLength; ++at)
      own[at] = own[arrayLength + at] + 3 * own[2 * arrayLength + at];
  });
  const double read = rateOnAllCores(3 * arrayBytes, [&](unsigned thread) {
    const Vector* own = memory + 3 * arrayLength * thread;
    Vector sum{};
    for (size_t at = 0; at < arrayLength; ++at)
      sum += own[at] + own[arrayLength + at] + own[2 * arrayLength + at];
    keep(sum);
  });
  const double operations = 2.0 * chains * chainLength * sizeof(Vector) / sizeof(float);
  const double peak = rateOnAllCores(operations, [&](unsigned) {
    const Vector factor = memory[arrayLength] / 2;
    Vector values[chains];
    std::copy_n(memory, chains, values);
    for (size_t step = 0; step < chainLength; ++step)
      for (Vector& value : values)
        value = value * factor + factor;
    std::ranges::for_each(values, keep);
  });
  std::cout << triad << ' ' << read << ' ' << peak << '\n';
  std::free(memory);
}
