// Valid modules as other producers than Clang write them: their names, modes and hints.
#include "support/api.h"
#include "support/programs.h"

namespace lanewise::test {
namespace {

/// A kernel %k(%out) that stores %f() + 10 * %g(), which is 21, with further text in each section.
struct Module {
  std::string head;
  std::string entries = "OpEntryPoint Kernel %k \"k\"";
  std::string notes;
  std::string globals;
  std::string body = "OpStore %out %sum";

  std::string bytes() const {
    return assemble("OpCapability Addresses\nOpCapability Kernel\nOpCapability Linkage\n" + head +
                        "\nOpMemoryModel Physical64 OpenCL\n" + entries + "\n" + notes + R"(
      %void = OpTypeVoid
      %int = OpTypeInt 32 0
      %pointer = OpTypePointer CrossWorkgroup %int
      %getter = OpTypeFunction %int
      %taking = OpTypeFunction %void %pointer
      %one = OpConstant %int 1
      %two = OpConstant %int 2
      %ten = OpConstant %int 10
      %variable = OpVariable %pointer CrossWorkgroup %two
      )" + globals + R"(
      %f = OpFunction %int None %getter
      %f0 = OpLabel
      OpReturnValue %one
      OpFunctionEnd
      %g = OpFunction %int None %getter
      %g0 = OpLabel
      %held = OpLoad %int %variable
      OpReturnValue %held
      OpFunctionEnd
      %k = OpFunction %void None %taking
      %out = OpFunctionParameter %pointer
      %k0 = OpLabel
      %a = OpFunctionCall %int %f
      %b = OpFunctionCall %int %g
      %tens = OpIMul %int %b %ten
      %sum = OpIAdd %int %a %tens
      )" + body + "\nOpReturn\nOpFunctionEnd",
                    "1.3");
  }
  Program built() const { return build(programFromModule(bytes())); }
};

TEST(Names, MeanNothing) {
  for (const char* name : {"helper", "k", "printf", "_Z3absi", "llvm.trap", "__spirv_GroupAny",
                           "__spirv_BuiltInWorkDim", "spirv.k", "__lw_barrier", ""})
    for (const std::vector<const char*>& ids :
         {std::vector{"%f", "%g"}, {"%f", "%k"}, {"%variable", "%g", "%k"}}) {
      Module module;
      for (const char* id : ids)
        module.notes += std::string("OpName ") + id + " \"" + name + "\"\n";
      EXPECT_EQ(resultOf(module.built()), 21) << module.notes;
    }
}

TEST(Names, ThatAreLinkedMayBeAKernelsOrAnotherFunctions) {
  EXPECT_EQ(resultOf(Module{.notes = R"(OpDecorate %f LinkageAttributes "k" Export)"}.built()), 21);
  EXPECT_EQ(
      resultOf(Module{
          .notes = R"(OpName %g "f" OpName %f "other" OpDecorate %f LinkageAttributes "f" Export)"}
                   .built()),
      21);
}

TEST(Function, MayBeSeveralEntryPoints) {
  const Program program =
      Module{.entries = R"(OpEntryPoint Kernel %k "other" OpEntryPoint Kernel %k "k")"}.built();
  EXPECT_EQ(queryText(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "other;k");
  EXPECT_EQ(resultOf(program), 21);
}

TEST(Mode, SubgroupsPerWorkgroupIsReportedAndHeldTo) {
  for (const char* mode : {"OpExecutionMode %k SubgroupsPerWorkgroup 2",
                           "OpExecutionModeId %k SubgroupsPerWorkgroupId %two"}) {
    const Program program = Module{.head = "OpCapability SubgroupDispatch", .notes = mode}.built();
    size_t count = 0;
    check(clGetKernelSubGroupInfo(kernelOf(program, "k").get(), device(),
                                  CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0, nullptr, sizeof count,
                                  &count, nullptr));
    EXPECT_EQ(count, 2U);
    std::vector<int> out(1);
    run(program, "k", {{64}}, out);
    run(program, "k", {{40}, {20}}, out);
    EXPECT_EQ(out[0], 21);
    EXPECT_THROW(run(program, "k", {{64}, {16}}, out), std::runtime_error);
  }
}

TEST(Hints, AreAccepted) {
  const Module aliasing{
      .head =
          R"(OpCapability MemoryAccessAliasingINTEL OpExtension "SPV_INTEL_memory_access_aliasing")",
      .notes = R"(%domain = OpAliasDomainDeclINTEL
                  %scope = OpAliasScopeDeclINTEL %domain
                  %list = OpAliasScopeListDeclINTEL %scope
                  OpDecorateId %a AliasScopeINTEL %list)",
      .body = R"(OpStore %out %sum Aligned|AliasScopeINTELMask 4 %list
                 OpCopyMemory %variable %out NoAliasINTELMask %list)"};
  EXPECT_EQ(resultOf(aliasing.built()), 21);
  const Module loops{
      .head = R"(OpCapability UnstructuredLoopControlsINTEL OpCapability FPGALoopControlsINTEL
                 OpCapability KernelAttributesINTEL OpCapability RuntimeAlignedAttributeINTEL
                 OpExtension "SPV_INTEL_unstructured_loop_controls"
                 OpExtension "SPV_INTEL_fpga_loop_controls" OpExtension "SPV_INTEL_kernel_attributes"
                 OpExtension "SPV_ALTERA_runtime_aligned")",
      .notes =
          "OpExecutionMode %k MaxWorkDimINTEL 1 OpDecorate %out FuncParamAttr RuntimeAlignedINTEL",
      .globals = "%bool = OpTypeBool %no = OpConstantFalse %bool",
      .body = R"(OpLoopControlINTEL 1 OpBranch %loop
                 %loop = OpLabel
                 OpLoopMerge %end %loop MinIterations|InitiationIntervalINTEL 1 2
                 OpBranchConditional %no %loop %end
                 %end = OpLabel
                 OpStore %out %sum)"};
  EXPECT_EQ(resultOf(loops.built()), 21);
}

TEST(Decorations, MayComeInGroups) {
  const Module module{.head = "OpCapability Int8",
                      .notes = "OpDecorate %group SaturatedConversion %group = OpDecorationGroup "
                               "OpGroupDecorate %group %narrow",
                      .globals = "%byte = OpTypeInt 8 0",
                      .body = R"(%large = OpIMul %int %sum %sum
                                 %narrow = OpUConvert %byte %large
                                 %wide = OpUConvert %int %narrow
                                 OpStore %out %wide)"};
  EXPECT_EQ(resultOf(module.built()), 255);
}

TEST(Type, OfAnImpossibleSizeIsRefusedByName) {
  for (const auto& [type, cause] :
       {std::pair{"%t = OpTypeVector %int 2097155", "2097155 components"},
        {"%t = OpTypeInt 8000000 0", "8000000 bits"}})
    EXPECT_CONTAINS(failureLog(programFromModule(Module{.globals = type}.bytes())), cause);
}

} // namespace
} // namespace lanewise::test
