// Times a generated straight-line double kernel on the first OpenCL platform, and checks it.
//
// Usage: time_huge_kernel OPERATIONS. Prints the seconds from source to the end of the first
// launch, which is where some drivers generate code, and the seconds of a later launch.
#include "support/opencl.h"
#include "support/straight_line.h"
#include "timing.h"

#include <iostream>

using namespace lanewise::test;

int main(int count, char** arguments) try {
  if (count != 2)
    throw std::runtime_error("usage: time_huge_kernel OPERATIONS");
  constexpr size_t items = 256;
  const StraightLine generated(std::stoul(arguments[1]));
  const std::string source = generated.source();
  const std::vector<double> in = StraightLine::sampleInput(items);
  std::vector<double> out(generated.outputs() * items);

  queue();
  Program program;
  const auto launch = [&] { run(program, "straight_line", {{items}}, out, in); };
  const double first = lanewise::bench::secondsOf([&] {
    program = build(source);
    launch();
  });
  const std::vector<double> expected = generated.evaluate(in);
  for (size_t index = 0; index < out.size(); ++index)
    if (!(std::abs(out[index] - expected[index]) <= StraightLine::tolerance))
      throw std::runtime_error("output " + std::to_string(index) + " is wrong");
  std::cout << first << ' ' << lanewise::bench::medianSeconds(0.05, launch) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
