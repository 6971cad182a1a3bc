// The SPIR-V front end: versions, constants, damage, what the device lacks, and LANEWISE_DISABLE.
#include "abi/features.h"
#include "support/api.h"
#include "support/programs.h"

#include <random>

namespace lanewise::test {
namespace {

std::string answerAssembly() {
  return contentsOf(std::string(dataFolder) + "answer.spvasm");
}

/// The answer module with one piece of its text changed.
std::string answerWith(const std::string& from, const std::string& to) {
  return assemble(replaced(answerAssembly(), from, to));
}

std::string failure(const std::string& module) {
  return failureLog(programFromModule(module));
}

std::string nestedArgumentModule() {
  return runCommand({LANEWISE_LLVM_TOOLS "/llc", "-filetype=obj", "-o", "-",
                     std::string(dataFolder) + "nested_argument.ll"})
      .output;
}

TEST(Module, OfEachVersionAndByteOrderRuns) {
  for (const char* version : {"1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6"})
    EXPECT_EQ(resultOf(build(programFromModule(assemble(answerAssembly(), version)))), 7)
        << version;
  std::string swapped = assemble(answerAssembly());
  for (auto word = swapped.begin(); word != swapped.end(); word += 4)
    std::reverse(word, word + 4);
  EXPECT_EQ(resultOf(build(programFromModule(swapped))), 7);
}

TEST(Module, IsSpecialisedAndStaysSoInABinary) {
  Program program = programFromModule(assemble(answerAssembly()));
  for (const cl_int value : {41, 42})
    check(clSetProgramSpecializationConstant(program.get(), 1, sizeof value, &value));
  const cl_long wide = 0;
  EXPECT_CL(clSetProgramSpecializationConstant(program.get(), 1, sizeof wide, &wide),
            CL_INVALID_VALUE);
  EXPECT_CL(clSetProgramSpecializationConstant(program.get(), 2, 4, &wide), CL_INVALID_SPEC_ID);
  program = build(std::move(program));
  EXPECT_EQ(resultOf(program), 42);
  EXPECT_EQ(resultOf(build(programFromBinary(binaryOf(program)))), 42);
}

TEST(Module, LinksWithOpenClC) {
  const Program library = programFromModule(answerWith("\"k\"", "\"other\""));
  const Program main = programFromSource("int answer(void);" + sourceGiving("answer() + 1"));
  const cl_program inputs[] = {library.get(), main.get()};
  for (cl_program input : inputs)
    check(clCompileProgram(input, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_EQ(resultOf(Program(
                made(clLinkProgram, context(), 0, nullptr, "", 2, inputs, nullptr, nullptr))),
            8);
}

TEST(Module, MayHaveALongKernelName) {
  const std::string name = "_Z9gpu_" + std::string(400, 'x') + "#é.1";
  std::vector<int> out(1);
  run(build(programFromModule(answerWith("\"k\"", '"' + name + '"'))), name, {{1}}, out);
  EXPECT_EQ(out[0], 7);
}

TEST(Module, MayHaveLineNumbersAndNonSemanticInstructions) {
  std::string assembly = answerAssembly();
  for (const auto& [before, added] :
       {std::pair{"OpMemoryModel", "%notes = OpExtInstImport \"NonSemantic.Notes\"\n"},
        {"OpDecorate %value", "%file = OpString \"answer.jl\"\n"},
        {"%entry =", "OpLine %file 3 1\n"},
        {"OpStore", "%note = OpExtInst %void %notes 1 %result\n"}})
    assembly.insert(assembly.find(before), added);
  EXPECT_EQ(resultOf(build(programFromModule(assemble(assembly, "1.6")))), 7);
}

TEST(Module, MayUseUntypedPointers) {
  const std::string assembly = R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability UntypedPointersKHR
    OpExtension "SPV_KHR_untyped_pointers"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    %void = OpTypeVoid
    %int = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %zero = OpConstant %int 0
    %one = OpConstant %int 1
    %two = OpConstant %int 2
    %real = OpConstant %float 1
    %pair = OpTypeArray %int %two
    %global = OpTypeUntypedPointerKHR CrossWorkgroup
    %private = OpTypeUntypedPointerKHR Function
    %taking = OpTypeFunction %void %global
    %k = OpFunction %void None %taking
    %out = OpFunctionParameter %global
    %entry = OpLabel
    %slot = OpUntypedVariableKHR %private Function %pair
    %second = OpUntypedAccessChainKHR %private %pair %slot %one
    OpStore %second %real
    %bits = OpLoad %int %second
    %to = OpUntypedPtrAccessChainKHR %global %int %out %zero
    OpStore %to %bits
    %old = OpAtomicIAdd %int %out %one %zero %two
    OpReturn
    OpFunctionEnd)";
  EXPECT_EQ(resultOf(build(programFromModule(assemble(assembly, "1.6")))), 0x3f800002);
}

TEST(Module, InJuliasShapeRuns) {
  std::vector<double> data{1, 2, 3, 4};
  const struct {
    int8_t tag;
    alignas(8) float weight;
    double first, scale;
    double* data;
    int64_t length;
  } model{.scale = 10, .data = data.data(), .length = 4};
  testing::internal::CaptureStdout();
  run(build(programFromModule(nestedArgumentModule())), "reverse", {{5}, {5}}, model);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "index 4 is out of range");
  EXPECT_EQ(data, (std::vector<double>{40, 30, 20, 10}));
}

TEST(Refusal, NamesWhatTheDeviceLacks) {
  const std::string log =
      failure(answerWith("OpMemoryModel Physical64",
                         "OpCapability Pipes\nOpCapability !9999\nOpExtension \"SPV_X_y\"\n"
                         "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Physical32"));
  for (const char* part : {"capability Pipes", "capability 9999", "extension SPV_X_y",
                           "instruction set GLSL.std.450", "addressing model Physical32"})
    EXPECT_CONTAINS(log, part);
  std::string future = assemble(answerAssembly());
  future[5] = 7;
  EXPECT_CONTAINS(failure(future), "version 1.7");
  EXPECT_CONTAINS(failure(answerWith("CrossWorkgroup", "Function")), "argument 0 of kernel 'k'");
}

TEST(Refusal, OfEveryTruncationSaysSo) {
  const std::string module = assemble(answerAssembly());
  const size_t entryPoint = module.find("\x0f\0\x04\0", 0, 4);
  for (size_t size = 20; size < module.size(); size += 4) {
    // A module that ends just after OpMemoryModel is whole, if empty.
    if (size != entryPoint) {
      ASSERT_PRED_FORMAT2(testing::IsSubstring, "truncated", failure(module.substr(0, size)))
          << size;
    }
  }
}

TEST(Refusal, OfRandomDamageAlwaysHasALogAndTheNextBuildWorks) {
  const std::string module = assemble(answerAssembly());
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 40; ++trial) {
    std::string damaged = module;
    damaged[20 + random() % (module.size() - 20) / 2 * 2] ^= char(1 + random() % 15);
    const Program program = programFromModule(damaged);
    if (const cl_int status = tryBuild(program); status != CL_SUCCESS) {
      ++refused;
      EXPECT_EQ(status, CL_BUILD_PROGRAM_FAILURE);
      EXPECT_CONTAINS(buildLog(program), "error: ");
    }
  }
  EXPECT_GT(refused, 20);
  EXPECT_EQ(resultOf(build(programFromModule(answerWith("%int 7", "%int 8")))), 8);
}

TEST(Disable, Fp64MakesAStrayDoubleABuildError) {
  inNewProcess([] {
    setenv("LANEWISE_DISABLE", "cl_khr_fp64", 1);
    EXPECT_EQ(queryText(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS).find("cl_khr_fp64"),
              std::string::npos);
    EXPECT_EQ(query<cl_bitfield>(clGetDeviceInfo, device(), CL_DEVICE_DOUBLE_FP_CONFIG), 0U);
    const std::string log = failure(nestedArgumentModule());
    EXPECT_CONTAINS(log, "lacks cl_khr_fp64, but kernel 'reverse' has a double in argument 0");
    EXPECT_CONTAINS(log, "field 1.1[]");
    const std::string stray = replaced(answerAssembly(), "OpReturnValue %value",
                                       "%wide = OpConvertSToF %double %given\n%back = "
                                       "OpConvertFToS %int %wide\nOpReturnValue %back");
    EXPECT_CONTAINS(failure(assemble(replaced(replaced(stray, "%given", "%value"), "%pointer = ",
                                              "%double = OpTypeFloat 64\n%pointer = "))),
                    "kernel 'k' has a double in the instruction `");
    EXPECT_CONTAINS(
        failure(answerWith("OpCapability Linkage", "OpCapability Linkage\nOpCapability Float64")),
        "capability Float64");
    for (const char* options : {"", "-cl-std=CL3.0"}) {
      EXPECT_CONTAINS(failureLog(programFromSource(sourceGiving("(double)*out")), options),
                      "cl_khr_fp64");
      EXPECT_EQ(resultOf(build(sourceGiving("sqrt(*out * -4.0)"), options)), 2);
    }
  });
}

TEST(Disable, TakesSpirvExtensionsAndWhatDependsOnThem) {
  inNewProcess([] {
    setenv("LANEWISE_DISABLE", "SPV_KHR_bfloat16, __opencl_c_images", 1);
    for (const std::string name :
         queryArray<const char*>(clGetDeviceInfo, device(), CL_DEVICE_SPIRV_EXTENSIONS_KHR))
      EXPECT_TRUE(name != "SPV_KHR_bfloat16" && name != "SPV_INTEL_bfloat16_arithmetic") << name;
    EXPECT_CONTAINS(
        failure(assemble(Elementwise{"%bf", "%bf", "%r0 = OpCopyObject %bf %a"}.assembly())),
        "extension SPV_KHR_bfloat16");
    EXPECT_EQ(resultOf(build(
                  "#if defined __IMAGE_SUPPORT__ || defined cl_khr_depth_images\n#error\n#endif\n" +
                      sourceGiving("1"),
                  "-cl-std=CL3.0")),
              1);
  });
}

TEST(Disable, IsIgnoredAsAWholeIfItNamesWhatIsUnknownOrRequired) {
  for (const char* names : {"cl_khr_fp64,fp16", "cl_khr_fp64,__opencl_c_int64"})
    inNewProcess(
        [&] {
          setenv("LANEWISE_DISABLE", names, 1);
          EXPECT_CONTAINS(queryText(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS),
                          "cl_khr_fp64");
        },
        "^lanewise: ignoring LANEWISE_DISABLE=cl_khr_fp64,[^\n]*: expected names of [^\n]*\n$");
}

TEST(Disable, LeavesAWorkingCompilerWhateverIsLeftOut) {
  std::vector<std::string> names;
  for (const cl_device_info list : {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES})
    for (const auto& each : queryArray<cl_name_version>(clGetDeviceInfo, device(), list))
      if (abi::isOptionalFeature(each.name))
        names.emplace_back(each.name);
  const TemporaryFolder folder;
  const std::string source = folder.write("k.cl", sourceGiving("1"));
  std::mt19937 random(2);
  for (int trial = 0; trial < 6; ++trial) {
    std::string setting = "LANEWISE_DISABLE=";
    for (const std::string& name : names)
      setting += random() % 2 || trial == 0 ? name + "," : "";
    const Outcome outcome = runCommand({"env", setting, lanewiseCommand, "compile", "-Werror",
                                        trial % 2 ? "-cl-std=CL1.2" : "-cl-std=CL3.0", source});
    EXPECT_EQ(outcome.errors, "") << setting;
  }
}

} // namespace
} // namespace lanewise::test
