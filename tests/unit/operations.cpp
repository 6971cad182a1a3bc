// Operations run more than once, which no API call does, and know what they touch.
#include "CL/core/host_operations.h"
#include "CL/core/launch.h"
#include "support/harness.h"

namespace lanewise::core {
namespace {

/// A run of an operation that lives elsewhere.
class Rerun final : public Command {
public:
  explicit Rerun(const Operation& operation)
      : Command(Queue::from(test::queue()), CL_COMMAND_TASK), operation_(operation) {}

private:
  const Operation& operation() const override { return operation_; }
  void discard() noexcept override {}

  const Operation& operation_;
};

cl_int statusOfRun(const Operation& operation) {
  const Ref<Rerun> run = make<Rerun>(operation);
  run->queue().enqueue(*run, {}, Queue::Dispatch::Pool);
  run->wait();
  return run->status();
}

KernelLaunch launchOf(const test::Kernel& kernel, size_t items) {
  return {Kernel::from(kernel.get()), {1, nullptr, &items, nullptr}, Device::from(test::device())};
}

using Ranges = std::vector<std::pair<const void*, size_t>>;

void expectFootprint(const Operation& operation, const Ranges& reads, const Ranges& writes,
                     bool indirect) {
  auto comparable = [](const std::vector<Bytes>& list) {
    Ranges ranges;
    for (const Bytes range : list)
      ranges.emplace_back(range.data(), range.size());
    return ranges;
  };
  const Footprint footprint = operation.footprint();
  EXPECT_EQ(comparable(footprint.reads), reads);
  EXPECT_EQ(comparable(footprint.writes), writes);
  EXPECT_EQ(footprint.indirect, indirect);
}

TEST(Launch, RunsAgainWithItsOwnArgumentsAndFreshOutput) {
  const test::Kernel kernel = test::kernelOf(test::build(R"(
    kernel void k(global int* p, int step) {
      p[get_global_id(0)] += step;
      if (get_global_id(0) == 0)
        printf("%d;", p[0]);
    })"),
                                             "k");
  std::vector<int> values(1 << 16);
  const test::Memory buffer = test::detail::setArgument(kernel.get(), 0, values);
  test::detail::setArgument(kernel.get(), 1, 3);
  const KernelLaunch launch = launchOf(kernel, values.size());
  test::detail::setArgument(kernel.get(), 1, 100);

  testing::internal::CaptureStdout();
  EXPECT_EQ(statusOfRun(launch), CL_COMPLETE);
  EXPECT_EQ(statusOfRun(launch), CL_COMPLETE);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "3;6;");
  EXPECT_EQ(values, std::vector(values.size(), 6));
}

TEST(Launch, ForgetsThatAnEarlierRunWentOutOfBounds) {
  const test::Kernel kernel =
      test::kernelOf(test::build("kernel void k(global int* p) { p[p[0]] = 7; }"), "k");
  std::vector<int> values{2, 0};
  const test::Memory buffer = test::detail::setArgument(kernel.get(), 0, values);
  const KernelLaunch launch = launchOf(kernel, 1);
  EXPECT_EQ(statusOfRun(launch), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(test::queue()), CL_OUT_OF_RESOURCES);
  values[0] = 1;
  EXPECT_EQ(statusOfRun(launch), CL_COMPLETE);
  EXPECT_EQ(values[1], 7);
}

TEST(Launch, TouchesWhatItsArgumentsPointInto) {
  const test::Kernel kernel = test::kernelOf(test::build(R"(
    kernel void k(global int* buffer, constant int* table, global int* shared, global int* host,
                  global int* null, local int* room, long value, read_only image1d_t from,
                  write_only image1d_t to) {})"),
                                             "k");
  std::vector<int> values(4), table(2), from(3), to(5);
  auto imageOf = [](std::vector<int>& pixels) {
    const cl_image_format format{CL_R, CL_SIGNED_INT32};
    const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = pixels.size()};
    return test::Memory(clCreateImage(test::context(), CL_MEM_USE_HOST_PTR, &format, &shape,
                                      pixels.data(), nullptr));
  };
  char* const shared = static_cast<char*>(clSVMAlloc(test::context(), 0, 64, 0));
  int host = 0;
  const std::array objects{test::detail::setArgument(kernel.get(), 0, values),
                           test::detail::setArgument(kernel.get(), 1, table), imageOf(from),
                           imageOf(to)};
  test::check(clSetKernelArgSVMPointer(kernel.get(), 2, shared + 8));
  test::check(clSetKernelArgSVMPointer(kernel.get(), 3, &host));
  test::check(clSetKernelArgSVMPointer(kernel.get(), 4, nullptr));
  test::detail::setArgument(kernel.get(), 5, test::Local{8});
  test::detail::setArgument(kernel.get(), 6, shared);
  test::detail::setArgument(kernel.get(), 7, objects[2].get());
  test::detail::setArgument(kernel.get(), 8, objects[3].get());

  expectFootprint(launchOf(kernel, 1),
                  {{values.data(), 16}, {table.data(), 8}, {shared, 64}, {from.data(), 12}},
                  {{values.data(), 16}, {shared, 64}, {to.data(), 20}}, true);
  expectFootprint(launchOf(kernel, 0), {}, {}, false);
  clSVMFree(test::context(), shared);
}

TEST(Copy, RunsAgainAndSpansItsBoxes) {
  std::vector<char> source(100), target(100);
  const Copy copy({{target.data(), 2, 6}}, {{&source[1], 10, 50}}, {2, 3, 2});
  expectFootprint(copy, {{&source[1], 72}}, {{target.data(), 12}}, false);
  for (const char value : {1, 2}) {
    source[72] = value;
    EXPECT_EQ(statusOfRun(copy), CL_COMPLETE);
    EXPECT_EQ(target[11], value);
  }
}

TEST(Fill, OnlyWrites) {
  std::vector<char> target(100);
  expectFootprint(Fill({&target[4]}, {8}, {std::byte{1}}), {}, {{&target[4], 8}}, false);
  expectFootprint(Fill({&target[4]}, {0}, {std::byte{1}}), {}, {}, false);
}

TEST(HostCall, GetsFreshArgumentsInEachRun) {
  std::vector<int> values(4), seen;
  const test::Memory buffer = test::wrap(values.data(), 16);
  const std::array arguments{5};
  const HostCall call([&](void* block) { seen.push_back(++*static_cast<int*>(block)); },
                      std::as_bytes(std::span(arguments)), {Memory::from(buffer.get())});
  expectFootprint(call, {{values.data(), 16}}, {{values.data(), 16}}, true);
  EXPECT_EQ(statusOfRun(call), CL_COMPLETE);
  EXPECT_EQ(statusOfRun(call), CL_COMPLETE);
  EXPECT_EQ(seen, std::vector({6, 6}));
}

TEST(FreeShared, WritesWhatItFrees) {
  const std::array<void*, 2> pointers{clSVMAlloc(test::context(), 0, 64, 0), nullptr};
  const FreeShared release(Context::from(test::context()).sharedMemory, pointers);
  expectFootprint(release, {}, {{pointers[0], 64}}, false);
  EXPECT_EQ(statusOfRun(release), CL_COMPLETE);
  expectFootprint(release, {}, {}, false);
}

} // namespace
} // namespace lanewise::core
