// SPV_KHR_bfloat16 from end to end. ctest runs this for two CPUs, optimised and not.
#include "support/api.h"
#include "support/programs.h"
#include "support/short_floats.h"

namespace lanewise::test {
namespace {

Program buildModule(const std::string& module) {
  const char* options = std::getenv("LANEWISE_TEST_OPTIONS");
  return build(programFromModule(module), options ? options : "");
}

template <typename Out, typename In>
std::vector<Out> evaluate(const Elementwise& kernel, const std::vector<In>& inputs) {
  std::vector<Out> results(inputs.size() * kernel.results);
  run(buildModule(assemble(kernel.assembly())), "k", {{inputs.size()}}, inputs, inputs, results);
  return results;
}

TEST(Device, ReportsTheExtensionAndTheCapability) {
  const auto extensions =
      queryArray<const char*>(clGetDeviceInfo, device(), CL_DEVICE_SPIRV_EXTENSIONS_KHR);
  EXPECT_EQ(std::ranges::count(extensions, std::string_view("SPV_KHR_bfloat16")), 1);
  constexpr cl_uint bfloat16TypeKhr = 5116;
  const auto capabilities =
      queryArray<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_SPIRV_CAPABILITIES_KHR);
  EXPECT_EQ(std::ranges::count(capabilities, bfloat16TypeKhr), 1);
}

TEST(Memory, ALoadAndAStoreKeepEveryBit) {
  const auto patterns = everyBitPattern();
  EXPECT_TRUE(evaluate<uint16_t>({"%bf", "%bf", "%r0 = OpCopyObject %bf %a"}, patterns) ==
              patterns);
}

TEST(Widening, IsExactForEveryValue) {
  const auto patterns = everyBitPattern();
  const auto floats = evaluate<uint32_t>({"%bf", "%f32", "%r0 = OpFConvert %f32 %a"}, patterns);
  const auto doubles = evaluate<double>({"%bf", "%f64", "%r0 = OpFConvert %f64 %a"}, patterns);
  for (const uint16_t bits : patterns) {
    ASSERT_EQ(floats[bits], uint32_t{bits} << 16);
    if (bfloat16.isNan(bits))
      ASSERT_TRUE(std::isnan(doubles[bits])) << bits;
    else
      ASSERT_EQ(std::bit_cast<uint64_t>(doubles[bits]),
                std::bit_cast<uint64_t>(bfloat16.value(bits)));
  }
}

template <typename Real>
void expectNarrowing(const std::string& type, const std::vector<std::pair<Real, uint16_t>>& known) {
  std::vector<Real> inputs = bfloat16.hardCases<Real>();
  const size_t hardCount = inputs.size();
  for (const auto& [input, expected] : known)
    inputs.push_back(input);
  const auto results = evaluate<uint16_t>({type, "%bf", "%r0 = OpFConvert %bf %a"}, inputs);
  for (size_t i = 0; i < known.size(); ++i)
    EXPECT_EQ(results[hardCount + i], known[i].second) << std::hexfloat << known[i].first;
  for (size_t i = 0; i < hardCount; ++i)
    ASSERT_TRUE(bfloat16.same(results[i], bfloat16.round(inputs[i])))
        << std::hexfloat << inputs[i] << " gave " << std::hex << results[i];
}

TEST(Narrowing, RoundsFloatsToNearestEven) {
  expectNarrowing<float>("%f32", {{0x1.01p0F, 0x3f80},
                                  {0x1.03p0F, 0x3f82},
                                  {0x1.fefffep127F, 0x7f7f},
                                  {0x1.ffp127F, 0x7f80},
                                  {-INFINITY, 0xff80},
                                  {-0.0F, 0x8000},
                                  {0x1p-133F, 0x0001},
                                  {-0x1p-134F, 0x8000},
                                  {std::bit_cast<float>(0x7f800001), 0x7fc0},
                                  {std::bit_cast<float>(0xffffffff), 0xffff},
                                  {std::bit_cast<float>(0x7f950000), 0x7fd5}});
}

TEST(Narrowing, RoundsDoublesOnce) {
  expectNarrowing<double>("%f64", {{0x1.0100000000001p0, 0x3f81},
                                   {0x1.02fffffffffffp0, 0x3f81},
                                   {1e300, 0x7f80},
                                   {-1e-300, 0x8000},
                                   {0x1.0000000000001p-134, 0x0001},
                                   {std::bit_cast<double>(0x7ff0000000000001), 0x7fc0},
                                   {std::bit_cast<double>(0xfff2a00000000000), 0xffd5}});
}

TEST(Axpy, TakesABfloatArgument) {
  const Program program = buildModule(
      assemble(contentsOf(LANEWISE_TEST_SOURCE_DIR "/../examples/bfloat16_axpy.spvasm")));
  const uint16_t a = bfloat16.round(-2.75);
  std::vector<uint16_t> x = everyBitPattern();
  x.pop_back(); // Leaves a partial vector.
  std::vector<uint16_t> y(x.size());
  for (size_t i = 0; i < y.size(); ++i)
    y[i] = x[i] ^ (i * 40503 & 0x81ff);
  std::vector<uint16_t> result = y;
  run(program, "axpy", {{x.size()}}, a, x, result);
  for (size_t i = 0; i < x.size(); ++i) {
    const auto product = float(bfloat16.value(a) * bfloat16.value(x[i]));
    ASSERT_TRUE(bfloat16.same(result[i], bfloat16.round(product + float(bfloat16.value(y[i])))))
        << i;
  }
}

TEST(LlvmBackEnd, MakesAModuleThatRuns) {
  const Outcome llc = runCommand({LANEWISE_LLVM_TOOLS "/llc", "-filetype=obj", "-o", "-",
                                  "--spirv-ext=+SPV_KHR_bfloat16,+SPV_INTEL_bfloat16_arithmetic",
                                  std::string(dataFolder) + "bfloat16_scale.ll"});
  ASSERT_EQ(llc.status, 0) << llc.errors;
  const auto inputs = everyBitPattern();
  std::vector<uint16_t> results(inputs.size());
  run(buildModule(llc.output), "scale", {{inputs.size()}}, inputs, results, bfloat16.round(2.5));
  for (const uint16_t bits : inputs) {
    const double x = bfloat16.value(bits);
    const double expected = x > 2.5 ? bfloat16.value(bfloat16.round(x * 2.5)) + 1 : x / 3;
    ASSERT_TRUE(bfloat16.same(results[bits], bfloat16.round(expected))) << x;
  }
}

TEST(Helpers, AreImportedByUnoptimisedCodeAlone) {
  const Elementwise kernel{"%f64", "%bf", R"(%single = OpFConvert %f32 %a
                                             %r0 = OpFConvert %bf %single
                                             %r1 = OpFConvert %bf %b)",
                           2};
  const TemporaryFolder folder;
  const std::string module = folder.write("both.spv", assemble(kernel.assembly()));
  const std::string object = folder.path() / "both.o";
  auto imports = [&](const std::string& option) {
    EXPECT_EQ(
        runCommand({lanewiseCommand, "compile", "--emit=object", option, module, "-o", object})
            .status,
        0);
    return runCommand({LANEWISE_LLVM_TOOLS "/llvm-nm", "--undefined-only", "-j", object}).output;
  };
  const std::string unoptimised = imports("-cl-opt-disable");
  EXPECT_CONTAINS(unoptimised, "__truncsfbf2\n");
  EXPECT_CONTAINS(unoptimised, "__truncdfbf2\n");
  EXPECT_EQ(imports("-w"), "");
}

} // namespace
} // namespace lanewise::test
