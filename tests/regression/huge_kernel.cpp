// A generated kernel of the size that optimisation packages write for second derivatives.
#include "support/harness.h"
#include "support/straight_line.h"

namespace lanewise::test {
namespace {

TEST(HugeKernel, OfTwentyThousandOperationsMatchesTheHost) {
  constexpr size_t items = 100;
  const StraightLine generated(20'000);
  const std::vector<double> in = StraightLine::sampleInput(items);
  std::vector<double> out(generated.outputs() * items);
  run(build(generated.source()), "straight_line", {{items}}, out, in);

  const std::vector<double> expected = generated.evaluate(in);
  for (size_t index = 0; index < out.size(); ++index)
    ASSERT_NEAR(out[index], expected[index], StraightLine::tolerance) << "at " << index;
}

} // namespace
} // namespace lanewise::test
