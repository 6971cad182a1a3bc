// Compares every form of random kernels with two oracles: the width-1 code of -cl-opt-disable, and
// the same source compiled as C. Only the children of this program call OpenCL.
#include "support/host_kernel.h"
#include "support/random_kernel.h"
#include "support/workers.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <random>
#include <set>

using namespace lanewise::test;

namespace {

/// Address space in which any 32-bit offset can be read. Only the bytes near a wrap are not zero.
cl_ulong farMemory() {
  constexpr int64_t half = int64_t{1} << 31;
  void* mapping = mmap(nullptr, 3 * half, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED)
    throw std::bad_alloc();
  auto* origin = static_cast<uint8_t*>(mapping) + half;
  std::mt19937 random;
  for (const int64_t start : {-half, int64_t{-4096}, half - 4096, 2 * half - 8192})
    std::generate_n(origin + start, 8192, std::ref(random));
  return reinterpret_cast<cl_ulong>(origin);
}

/// Full and partial vectors, narrow groups, offsets, and last groups that are smaller.
const std::vector<Range> ranges{
    {{512}, {128}},           {{64, 8}, {16, 4}, {0, 3}},   {{300}, {100}, {5}},
    {{512, 2}, {256, 1}},     {{12, 32}, {3, 16}},          {{203, 3}, {32, 2}, {7, 1}},
    {{40, 16}, {8, 8}},       {{32, 24}, {32, 8}},          {{16, 8, 6}, {16, 4, 2}, {1, 0, 2}},
    {{9, 5, 19}, {2, 3, 16}}, {{70, 17}, {16, 16}, {3, 5}}, {{150}, {1}, {2}},
    {{44, 6}, {2, 3}, {1, 4}}};
/// Too small to get code of their own, unless they have loops.
const std::vector<Range> smallRanges{{{61}, {32}, {9}}, {{5, 4, 3}, {4, 2, 2}}, {{19, 3}, {19, 1}}};

/// Values of LANEWISE_FORM. A seed gets the one at its remainder.
const std::vector<const char*> forms{"",
                                     "",
                                     "along=x",
                                     "quick",
                                     "serial",
                                     "general",
                                     "width=1",
                                     "width=4,rows=4",
                                     "width=16,rows=2",
                                     "width=64,along=x",
                                     "along=y,rows=2",
                                     "along=z",
                                     "transposes,along=x",
                                     "refills",
                                     "cascades,width=32"};

/// The memory and the arguments of one launch.
struct Launch {
  Launch(const Range& range, std::mt19937& random)
      : range(range), numbers{uint32_t(random() % 300), 1U << random() % 10},
        inPlace(random() % 3 == 0) {
    size_t items = 1;
    for (const size_t side : range.global)
      items *= side;
    out.resize(items * outputsPerItem + 64);
    twin.resize(items);
  }

  std::vector<cl_uint> results() const {
    std::vector<cl_uint> all = out;
    all.insert(all.end(), twin.begin(), twin.end());
    all.insert(all.end(), counters.begin(), counters.end());
    return all;
  }

  Range range;
  Numbers numbers;
  bool inPlace;
  std::vector<cl_uint> out;
  std::vector<cl_uint> twin;
  std::vector<cl_uint> counters = std::vector<cl_uint>(64);
};

const cl_ulong far = farMemory();
const std::vector<cl_uint> input = [] {
  std::vector<cl_uint> words(inputWords);
  std::ranges::generate(words, std::mt19937());
  return words;
}();

std::vector<cl_uint> resultOf(const Program& program, bool hasPool, Launch launch) {
  auto runWith = [&](auto pool) {
    run(program, "random_kernel", launch.range, launch.out,
        launch.inPlace ? launch.out : launch.twin, launch.counters, input, far, launch.numbers,
        pool);
  };
  hasPool ? runWith(Local{poolWords * sizeof(cl_uint)}) : runWith(0U);
  return launch.results();
}

std::vector<cl_uint> resultOf(const HostKernel& kernel, Launch launch) {
  using Entry = void(cl_uint*, cl_uint*, cl_uint*, const cl_uint*, cl_ulong, Numbers, cl_uint*);
  std::vector<cl_uint> pool(poolWords);
  kernel.run(launch.range, [&](void* entry) {
    reinterpret_cast<Entry*>(entry)(
        launch.out.data(), (launch.inPlace ? launch.out : launch.twin).data(),
        launch.counters.data(), input.data(), far, launch.numbers, pool.data());
  });
  return launch.results();
}

void checkSeed(uint32_t seed) {
  const RandomKernel kernel(seed);
  SCOPED_TRACE(kernel.source);
  std::mt19937 random(~seed);
  const HostKernel host(kernel.source);
  const std::string module =
      random() % 6 == 0 ? toSpirv("#define __asm__\n#define volatile(...)\n" + kernel.source) : "";
  auto buildWith = [&](const std::string& options) {
    return build(module.empty() ? programFromSource(kernel.source) : programFromModule(module),
                 "-w -cl-std=CL3.0 " + options);
  };
  const Program plain = buildWith("-cl-opt-disable");
  const Program fast = buildWith("");
  // The first launch gets code made for it. Unless a form is forced, the second may borrow that.
  for (const auto* choices : {&ranges, random() % 4 == 0 ? &ranges : &smallRanges}) {
    const Launch launch((*choices)[random() % choices->size()], random);
    const std::vector<cl_uint> expected = resultOf(host, launch);
    for (const Program* program : {&plain, &fast}) {
      const std::vector<cl_uint> actual = resultOf(*program, kernel.hasPool, launch);
      const size_t at = std::ranges::mismatch(actual, expected).in1 - actual.begin();
      ASSERT_EQ(at, actual.size())
          << (program == &plain ? "unoptimised" : "optimised") << " code gives " << actual[at]
          << ", not " << expected[at] << ", at " << at << " of " << actual.size() << " for "
          << testing::PrintToString(launch.range.global);
    }
  }
}

/// Checks `seeds` in children, so that a crash or a hang costs only one of them.
void checkSeeds(const std::vector<uint32_t>& seeds, const char* form, const std::string& trace) {
  static auto& next = *static_cast<size_t*>(
      mmap(nullptr, sizeof(size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  for (next = 0; next < seeds.size(); ++next) {
    int status = 0;
    waitpid(startChild([&] {
              setenv("LANEWISE_FORM", form, 1);
              setenv("LANEWISE_LOG", "1", 1);
              setenv("LANEWISE_TRACE", trace.c_str(), 1);
              for (; next < seeds.size(); ++next) {
                alarm(300);
                checkSeed(seeds[next]);
                if (testing::Test::HasFatalFailure())
                  return;
              }
            }),
            &status, 0);
    if (next < seeds.size())
      ADD_FAILURE() << "seed " << seeds[next] << " fails with LANEWISE_FORM=" << form
                    << " and status " << status;
  }
}

std::set<std::string> wordsOf(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

TEST(RandomKernels, AgreeWithBothOraclesAndReachEveryTransformation) {
  // What the usual seeds reach must not depend on the machine.
  const bool hasUsualSeeds = !std::getenv("LANEWISE_TEST_SEEDS");
  if (hasUsualSeeds)
    setenv("LANEWISE_CPU", "x86-64-v3", 1);
  const TemporaryFolder folder;
  const std::string trace = folder.path() / "trace.json";
  std::set<std::string> unreached =
      wordsOf(runCommand({LANEWISE_BUILD_DIR "/tests/passes/lanewise-opt", "--list"}).output);
  ASSERT_TRUE(unreached.contains("transpose-rows"));
  for (size_t form = 0; form < forms.size(); ++form) {
    std::vector<uint32_t> seeds = testSeeds(16 * forms.size());
    std::erase_if(seeds, [&](uint32_t seed) { return seed % forms.size() != form; });
    checkSeeds(seeds, forms[form], trace);
    for (const std::string& names : traced(trace, "transformations"))
      for (const std::string& name : wordsOf(names))
        unreached.erase(name);
  }
  // The first needs a setting, and the others AVX-512. Each has its own tests.
  for (const char* name : {"check-bounds", "lower-root-estimates", "shuffle-truncations"})
    unreached.erase(name);
  if (hasUsualSeeds)
    EXPECT_EQ(unreached, std::set<std::string>());
}

} // namespace
