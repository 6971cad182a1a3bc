// What must hold when work-items share a vector: inactive lanes are harmless, nothing traps, and
// every variant of a kernel gives the same bits.
#include "support/harness.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

using namespace lanewise::test;

namespace {

/// Memory with a page at each end that can't be touched.
class Fenced {
public:
  static constexpr size_t page = 4096;
  static constexpr size_t bytes = 64 * page;

  Fenced()
      : mapping_(static_cast<uint8_t*>(
            mmap(nullptr, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    EXPECT_EQ(mprotect(begin(), bytes, PROT_READ | PROT_WRITE), 0);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(mapping_, bytes + 2 * page); }

  uint8_t* begin() const { return mapping_ + page; }
  uint8_t* end() const { return begin() + bytes; }

private:
  uint8_t* mapping_;
};

struct Access {
  std::string type;
  size_t size;
  /// Of work-item `i` out of `n`.
  std::string index;
  /// The indices run up to (n - 1) times this.
  size_t stride;
};

void PrintTo(const Access& access, std::ostream* stream) {
  *stream << access.type << "[" << access.index << "]";
}

class GuardPages : public testing::TestWithParam<Access> {};

TEST_P(GuardPages, AreNotTouchedByInactiveLanes) {
  const Access& access = GetParam();
  const Program program = build(R"(
    kernel void bump(ulong address, int n, int shift) {
      int i = get_global_id(0) - shift;
      if (i >= 0 && i < n)
        ((global T*)address)[INDEX] += (T)1;
    })",
                                "-DT=" + access.type + " -DINDEX=" + access.index);
  for (const int n : {8192, 8187, 3}) {
    const size_t bytes = ((n - 1) * access.stride + 1) * access.size;
    for (const bool atEnd : {true, false}) {
      const Fenced memory;
      const uint8_t* first = atEnd ? memory.end() - bytes : memory.begin();
      run(program, "bump", {{8320}, {128}}, reinterpret_cast<cl_ulong>(first), n, n % 8);
      for (size_t element = 0; element < bytes / access.size; ++element)
        ASSERT_EQ(first[element * access.size], element % access.stride == 0)
            << n << " " << element;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Shapes, GuardPages,
                         testing::Values(Access{"uchar", 1, "i", 1}, Access{"int", 4, "i", 1},
                                         Access{"long", 8, "n-1-i", 1},
                                         Access{"short", 2, "3*i", 3}, Access{"int", 4, "2*i", 2},
                                         Access{"int4", 16, "i", 1},
                                         Access{"int", 4, "i*(n>0?7:1)", 7},
                                         Access{"int", 4, "i*i>=0?(i+n/2)%n:0", 1}));

template <typename T>
void expectExactDivision(const std::string& type) {
  const Program program = build(R"(
    kernel void divide(global T* out, global const T* a, global const T* b, T shared) {
      size_t i = get_global_id(0);
      vstore4((T4)(a[i] / b[i], a[i] % b[i], a[i] / shared, a[i] % shared), i, out);
    })",
                                "-DT=" + type + " -DT4=" + type + "4");
  using Limits = std::numeric_limits<T>;
  const std::vector<T> edges{0,
                             1,
                             2,
                             3,
                             7,
                             T(-1),
                             T(-2),
                             Limits::min(),
                             Limits::max(),
                             T(Limits::max() - 1),
                             T(Limits::max() / 2 + 1)};
  std::mt19937_64 random;
  std::vector<T> a(8192);
  std::vector<T> b(a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    // Long runs of small values too, since 64-bit lanes take another path if all are small.
    const unsigned shift = i % 2048 < 512 ? 34 : random() % 64;
    const bool isEdge = i < edges.size() * edges.size();
    b[i] = isEdge ? edges[i % edges.size()] : random() >> (shift + random() % (64 - shift));
    a[i] = isEdge ? edges[i / edges.size()] : (random() >> shift) / (b[i] | 1) * (b[i] | 1) - i % 2;
  }
  std::vector<T> out(4 * a.size());
  for (const T shared : edges) {
    run(program, "divide", {{a.size()}}, out, a, b, shared);
    for (size_t i = 0; i < out.size(); i += 2) {
      const T dividend = a[i / 4];
      const T divisor = i % 4 == 0 ? b[i / 4] : shared;
      // Those results are unspecified. They only must not trap.
      if (divisor == 0 || (Limits::is_signed && dividend == Limits::min() && divisor == T(-1)))
        continue;
      ASSERT_EQ(out[i], T(dividend / divisor)) << +dividend << " / " << +divisor;
      ASSERT_EQ(out[i + 1], T(dividend % divisor)) << +dividend << " % " << +divisor;
    }
  }
}

TEST(Division, IsExactAndNeverTraps) {
  expectExactDivision<cl_char>("char");
  expectExactDivision<cl_ushort>("ushort");
  expectExactDivision<cl_int>("int");
  expectExactDivision<cl_uint>("uint");
  expectExactDivision<cl_long>("long");
  expectExactDivision<cl_ulong>("ulong");
}

template <typename T>
void expectExactDivisionBy(const std::string& type, cl_long divisor) {
  const Program program = build(R"(
    kernel void divide(global T* out, global const T* a) {
      size_t i = get_global_id(0);
      out[2 * i] = a[i] / (T)D;
      out[2 * i + 1] = a[i] % (T)D + (T)i % (T)D;
    })",
                                "-DT=" + type + " -DD=" + std::to_string(divisor));
  std::mt19937_64 random;
  std::vector<T> a{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  while (a.size() < 8192)
    a.push_back(T(random()) / (1 << a.size() % 31) / T(divisor) * T(divisor) - a.size() % 2);
  std::vector<T> out(2 * a.size());
  run(program, "divide", {{a.size()}}, out, a);
  for (size_t i = 0; i < a.size(); ++i) {
    ASSERT_EQ(out[2 * i], a[i] / T(divisor)) << a[i] << " / " << divisor;
    ASSERT_EQ(out[2 * i + 1], a[i] % T(divisor) + T(i) % T(divisor)) << a[i] << " % " << divisor;
  }
}

TEST(Division, OfLongsByAConstantIsExact) {
  for (const cl_long divisor : {3L, 7L, 14L, -10L, 1000000007L, 0x7fffffffffff0001L}) {
    expectExactDivisionBy<cl_long>("long", divisor);
    expectExactDivisionBy<cl_ulong>("ulong", divisor);
  }
}

TEST(Division, OfScalarsAndInMaskedLanesNeverTraps) {
  for (const char* options : {"-w", "-w -cl-opt-disable"}) {
    const Program program = build(R"(
      kernel void divide(global long* out, long least, long zero) {
        long i = get_global_id(0);
        out[i + 100] = least / zero + least / (zero - 1) + (int)(least >> 32) % (int)(zero - 1) + i / 0;
        out[i] = i % 2 ? least / (i - 3 + i % 2 * 3) : 0;
      })",
                                  options);
    std::vector<cl_long> out(200);
    constexpr cl_long least = std::numeric_limits<cl_long>::min();
    run(program, "divide", {{100}}, out, least, cl_long{0});
    for (cl_long i = 0; i < 100; ++i)
      ASSERT_EQ(out[i], i % 2 ? least / i : 0);
  }
}

template <typename Integer, typename Real>
void expectExactConversions(const std::string& options) {
  const Program program = build(R"(
    kernel void convert(global R* reals, global I* back, global const I* in) {
      size_t i = get_global_id(0);
      reals[i] = in[i];
      back[i] = reals[i] * (R)0.25f;
    })",
                                options);
  std::mt19937_64 random;
  std::vector<Integer> in(8192);
  for (size_t i = 0; i < in.size(); ++i) {
    // At a tie of float or of double, or one away from it. Small values come in long runs.
    const uint64_t tie = uint64_t{1} << (i % 2 == 0 ? 39 : 10);
    const uint64_t large = ((random() | uint64_t{1} << 63) & -tie) | tie;
    in[i] = ((large >> (i < 512 ? 33 : random() % 40)) + random() % 3 - 1) *
            (std::is_signed_v<Integer> && random() % 2 ? -1 : 1);
  }
  std::vector<Real> reals(in.size());
  std::vector<Integer> back(in.size());
  run(program, "convert", {{in.size()}}, reals, back, in);
  for (size_t i = 0; i < in.size(); ++i) {
    ASSERT_EQ(reals[i], static_cast<Real>(in[i])) << options << " " << in[i];
    ASSERT_EQ(back[i], static_cast<Integer>(reals[i] / 4)) << options << " " << in[i];
  }
}

TEST(Conversions, OfLongsRoundOnce) {
  expectExactConversions<cl_long, float>("-DI=long -DR=float");
  expectExactConversions<cl_long, double>("-DI=long -DR=double");
  expectExactConversions<cl_ulong, float>("-DI=ulong -DR=float");
  expectExactConversions<cl_ulong, double>("-DI=ulong -DR=double");
}

TEST(PrivateArrays, OfManyMegabytesWorkWithAndWithoutBarriers) {
  for (const std::string barrier : {"", "barrier(CLK_LOCAL_MEM_FENCE);"}) {
    const Program program = build(R"(
      kernel void fill(global int* out, int step) {
        int large[10000000];
        for (int i = 0; i < 10000000; i += step) large[i] = i + get_global_id(0);
      )" + barrier + "out[get_global_id(0)] = large[(get_global_id(0) + 1) * step]; }");
    std::vector<int> out(8);
    run(program, "fill", {{8}, {4}}, out, 1000000);
    for (int i = 0; i < 8; ++i)
      ASSERT_EQ(out[i], (i + 1) * 1000000 + i);
  }
}

TEST(Atomics, SpinLockDoesNotWaitForItsOwnVector) {
  const Program program = build(R"(
    kernel void count(volatile global int* words) {
      while (atomic_cmpxchg(&words[0], 0, 1) != 0) {}
      ++words[1];
      atomic_xchg(&words[0], 0);
    })");
  std::vector<int> words(2);
  run(program, "count", {{1024}, {64}}, words);
  EXPECT_EQ(words[1], 1024);
}

TEST(Atomics, RetryLoopsAddEveryLanesValue) {
  const Program program = build(R"(
    kernel void sum(volatile global uint* total, global float* seen) {
      uint old;
      do
        old = *total;
      while (atomic_cmpxchg(total, old, as_uint(as_float(old) + 1)) != old);
      seen[(int)as_float(old)] += 1;
    })");
  std::vector<float> total(1);
  std::vector<float> seen(5000);
  run(program, "sum", {{5000}, {100}}, total, seen);
  EXPECT_EQ(total[0], 5000);
  EXPECT_EQ(seen, std::vector<float>(5000, 1));
}

TEST(Atomics, OnOneCounterGiveEachLaneItsOwnTicket) {
  const Program program = build(R"(
    kernel void draw(global int* tickets, global int* counter) {
      if (get_global_id(0) % 3 != 0)
        tickets[atomic_sub(counter, 2) / 2 - 1] += 1;
    })");
  std::vector<int> tickets(8000);
  std::vector<int> counter{16000};
  run(program, "draw", {{12000}}, tickets, counter);
  EXPECT_EQ(counter[0], 0);
  EXPECT_EQ(tickets, std::vector<int>(8000, 1));
}

TEST(Atomics, WhoseResultsAreUnusedAllArriveByTheEnd) {
  const Program program = build(R"(
    kernel void tally(global uint* sums, global long* least, global uint* bits, global int* total,
                      global const uint* keys, uint bins) {
      uint key = keys[get_global_id(0)];
      atomic_add(&sums[key % bins], key);
      if (key & 1)
        atomic_dec(&sums[key / 2 % bins]);
      atom_min(&least[key % bins], (long)(int)key << 20);
      atomic_xor(&bits[key % bins], key);
      atomic_inc(total);
    })");
  std::vector<cl_uint> keys(20001);
  std::ranges::generate(keys, std::mt19937());
  for (const cl_uint bins : {1, 100, 5000}) {
    std::vector<cl_uint> sums(bins, 7);
    std::vector<cl_long> least(bins);
    std::vector<cl_uint> bits(bins, 5);
    std::vector<cl_int> total{3};
    auto expected = std::tuple(sums, least, bits, total[0] + std::ssize(keys));
    for (const cl_uint key : keys) {
      std::get<0>(expected)[key % bins] += key;
      std::get<0>(expected)[key / 2 % bins] -= key & 1;
      cl_long& lowest = std::get<1>(expected)[key % bins];
      lowest = std::min(lowest, cl_long{static_cast<cl_int>(key)} << 20);
      std::get<2>(expected)[key % bins] ^= key;
    }
    run(program, "tally", {{keys.size()}}, sums, least, bits, total, keys, bins);
    EXPECT_TRUE(std::tuple(sums, least, bits, total[0]) == expected) << bins;
  }
}

TEST(Atomics, AreSeenThroughAnotherArgument) {
  const Program program = build(R"(
    kernel void bump(global int* counts, global const int* same, global int* seen) {
      size_t i = get_global_id(0);
      atomic_inc(&counts[i]);
      seen[i] = same[i];
    })");
  constexpr size_t items = 8192;
  std::vector<int> counts(items);
  std::vector<int> other(items);
  std::vector<int> seen(items);
  const Memory buffer = wrap(counts.data(), items * sizeof(int));
  run(program, "bump", {{items}}, buffer.get(), other, seen);
  run(program, "bump", {{items}}, buffer.get(), buffer.get(), seen);
  EXPECT_EQ(std::ranges::count(seen, 2), items);
}

TEST(VectorMath, GivesTheBitsOfScalarMathInEachElement) {
  const std::string source = R"(
    #define FUNCTION(x, scale) (exp(sin(x)) + pow(fabs(x), (T)1.5f) + ldexp(x, scale))
    kernel void apply(global S* out, global const S* in, int scale) {
      size_t i = get_global_id(0);
      if (i % 7 != 3 || N == 1)
        STORE(FUNCTION(LOAD(i, in), scale), i, out);
    })";
  std::vector<float> in(8192 * 16);
  std::mt19937 random;
  std::ranges::generate(in, [&] {
    return std::ldexp(static_cast<float>(random() % 2000) - 999.5F,
                      static_cast<int>(random() % 40) - 20);
  });
  std::vector<float> expected(in.size());
  run(build("#define LOAD(i, p) p[i]\n#define STORE(v, i, p) p[i] = v\n" + source,
            "-DS=float -DT=float -DN=1"),
      "apply", {{in.size()}}, expected, in, 3);
  for (const size_t count : {2, 3, 4, 16}) {
    std::string options = "-DS=float";
    for (const char* macro : {" -DT=float", " -DN=", " -DLOAD=vload", " -DSTORE=vstore"})
      options += macro + std::to_string(count);
    std::vector<float> out(in.size());
    run(build(source, options), "apply", {{8192}}, out, in, 3);
    for (size_t at = 0; at < 8192 * count; ++at)
      ASSERT_EQ(out[at], at / count % 7 != 3 ? expected[at] : 0) << count << " " << at;
  }
}

TEST(Buffers, NeedOnlyTheAlignmentOfTheirElements) {
  for (const char* options : {"", "-cl-opt-disable"}) {
    std::vector<float> memory(8 * 100 + 1, 1);
    const Memory buffer = wrap(&memory[1], 8 * 100 * sizeof(float));
    run(build("kernel void twice(global float8* p) { p[get_global_id(0)] *= 2; }", options),
        "twice", {{100}}, buffer.get());
    EXPECT_EQ(std::ranges::count(memory, 2.0F), 800);
  }
}

TEST(Variants, GiveTheSameBits) {
  const std::string source = R"(
    kernel void mix(global float* out, global const float* in) {
      size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
      float x = in[i], sum = 0;
      for (int k = 0; k < 5; ++k)
        sum += x * k / 3 + sin(x * x * k) * exp(-x) + pow(x, 0.3f * k) + log(x + k);
      sum += rsqrt(x) / sqrt(x + 1) + rsqrt((double)x);
      out[i] = sum + sin(sum) + sin(2 * sum) + sin(1e9f * sum) + sin(x) + sin(-3 * x);
    })";
  std::vector<float> in(1920);
  std::iota(in.begin(), in.end(), 0.5F);
  for (const std::string options : {"", "-cl-fast-relaxed-math"}) {
    std::vector<std::vector<cl_uint>> results;
    for (const size_t group : {128, 20, 1})
      run(build(source, options), "mix", {{in.size()}, {group}}, results.emplace_back(in.size()),
          in);
    EXPECT_EQ(results[0], results[1]);
    EXPECT_EQ(results[0], results[2]);
  }
}

TEST(Ids, BeyondThirtyTwoBitsAreExact) {
  const Program program = build(R"(
    kernel void ids(global long* out) {
      size_t i = get_global_id(0);
      vstore3((long3)(i, (int)i, (uint)i), i - get_global_offset(0), out);
    })");
  std::vector<cl_long> out(3 * 8192);
  for (const size_t edge : {size_t{1} << 30, size_t{1} << 31, size_t{1} << 32}) {
    run(program, "ids", {{8192}, {}, {edge - 4101}}, out);
    for (size_t at = 0, id = edge - 4101; at < out.size(); at += 3, ++id)
      ASSERT_EQ(std::tuple(out[at], out[at + 1], out[at + 2]),
                std::tuple(cl_long(id), cl_long{cl_int(id)}, cl_long{cl_uint(id)}));
  }
}

} // namespace
