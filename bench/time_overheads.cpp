// Times what a program pays besides its kernels, on the first OpenCL platform.
//
// Prints, in seconds from the start of main: the device listed, and the first result. Then the
// resident bytes added by then. With any argument it goes on, and prints the seconds for one more
// small program, for a small launch and clFinish, and for each of many queued launches.
#include "support/opencl.h"
#include "timing.h"

#include <fstream>
#include <iostream>

using namespace lanewise::bench;
using namespace lanewise::test;

namespace {

constexpr size_t items = 64;
constexpr size_t queuedLaunches = 20'000;

double residentBytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * 4096;
}

Program adder(int amount) {
  return build("kernel void add(global int* p) { p[get_global_id(0)] += " + std::to_string(amount) +
               "; }");
}

void buildAndRun(int amount) {
  std::vector<int> values(items, 1);
  run(adder(amount), "add", {{items}}, values);
  if (values != std::vector<int>(items, 1 + amount))
    throw std::runtime_error("wrong result");
}

} // namespace

int main(int count, char** /*arguments*/) try {
  const double before = residentBytes();
  const double listed = secondsOf([] {
    char name[256];
    check(clGetDeviceInfo(device(), CL_DEVICE_NAME, sizeof name, name, nullptr));
  });
  const double first = listed + secondsOf([] { buildAndRun(1); });
  std::cout << listed << ' ' << first << ' ' << residentBytes() - before << '\n';
  if (count == 1)
    return 0;

  int amount = 1;
  std::cout << medianSeconds(0.3, [&] { buildAndRun(++amount); }) << '\n';

  const Kernel kernel = kernelOf(adder(1), "add");
  const std::vector<int> values(items);
  const Memory buffer = wrap(values.data(), items * sizeof(int));
  detail::setArgument(kernel.get(), 0, buffer.get());
  const Range range{{items}};
  for (const size_t launches : {size_t{1}, queuedLaunches}) {
    const double seconds = medianSeconds(0.3, [&] {
      for (size_t launch = 0; launch < launches; ++launch)
        enqueue(kernel, range);
      check(clFinish(queue()));
    });
    std::cout << seconds / launches << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
