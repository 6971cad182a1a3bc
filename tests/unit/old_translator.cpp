// Built with the config.h that CMake makes when the translator's table lacks SPV_KHR_bfloat16.
#include "compiler/spirv/gate.h"
#include "support/programs.h"

namespace lanewise::test {
namespace {

std::string refusalOf(const std::string& file) {
  return toString(
      compiler::checkSpirv(abi::SpirvModule(assemble(contentsOf(file))), abi::FeatureSet()));
}

TEST(OldTranslator, LeavesTheExtensionAndItsCapabilitiesOut) {
  const abi::FeatureSet features;
  EXPECT_FALSE(features.has("SPV_KHR_bfloat16"));
  EXPECT_FALSE(features.has("SPV_INTEL_bfloat16_arithmetic"));
  EXPECT_EQ(std::ranges::count(features.spirvCapabilities(), "BFloat16TypeKHR",
                               &abi::SpirvCapability::name),
            0);
  EXPECT_TRUE(features.has("cl_lanewise_bfloat16"));
}

TEST(OldTranslator, RefusesJustSuchModulesAndByName) {
  EXPECT_CONTAINS(refusalOf(LANEWISE_TEST_SOURCE_DIR "/../examples/bfloat16_axpy.spvasm"),
                  "capability BFloat16TypeKHR, extension SPV_KHR_bfloat16");
  EXPECT_EQ(refusalOf(std::string(dataFolder) + "answer.spvasm"), "");
}

} // namespace
} // namespace lanewise::test
