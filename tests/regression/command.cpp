// The `lanewise` command.
#include "support/programs.h"

namespace lanewise::test {
namespace {

class Command : public testing::Test {
protected:
  /// Runs it with a cache of its own and, if `setting` is given, that in its environment.
  Outcome lanewise(std::vector<std::string> words,
                   const std::string& setting = "LANEWISE_LOG=") const {
    words.insert(words.begin(),
                 {"env", "XDG_CACHE_HOME=" + folder.path().string(), setting, lanewiseCommand});
    return runCommand(words);
  }

  std::string outputOf(const std::vector<std::string>& words) const {
    const Outcome outcome = lanewise(words);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.errors, "");
    return outcome.output;
  }

  TemporaryFolder folder;
  std::string source = folder.write("two kernels.cl", R"(#include "value.h"
    kernel void k(global int* out) { out[get_global_id(0)] = VALUE; }
    kernel void pick(global float* out, global const int* index) {
      out[get_global_id(0)] = out[index[get_global_id(0)]] * 2 + 1;
    })");
  std::string header = folder.write("value.h", "#ifndef VALUE\n#define VALUE 1\n#endif\n");
};

TEST_F(Command, HasHelpAndAVersion) {
  EXPECT_CONTAINS(outputOf({"--help"}), "Usage: lanewise");
  EXPECT_CONTAINS(outputOf({"compile", "-h"}), "--emit");
  EXPECT_TRUE(outputOf({"--version"}).starts_with("lanewise 0."));
}

TEST_F(Command, ExitsWith2OnWrongUsageAnd1OnFailure) {
  const std::string kept = folder.write("kept.bin", "earlier output");
  const std::tuple<std::vector<std::string>, int, std::string> cases[] = {
      {{}, 2, "a command is missing"},
      {{"frobnicate"}, 2, "'frobnicate'"},
      {{"cache", "clean"}, 2, "'clear'"},
      {{"compile"}, 2, "input file is missing"},
      {{"compile", source, "--emit=pdf"}, 2, "--emit takes"},
      {{"compile", source, "--cpu=z80"}, 2, "'z80'"},
      {{"compile", source, "--local=64,0"}, 2, "'64,0'"},
      {{"compile", source, "--fast"}, 2, "'--fast'"},
      {{"compile", "absent.cl"}, 1, "absent.cl"},
      {{"compile", source, "-o", "/proc/absent/k.bin"}, 1, "/proc/absent/k.bin"},
      {{"compile", source, "-o", source}, 2, "is the input"},
      {{"explain", source, "--kernel=other"}, 1, "no kernel 'other'"},
      {{"compile", source, "-D", "VALUE=?", "-o", kept}, 1, "two kernels.cl:2:"}};
  for (const auto& [words, status, message] : cases) {
    const Outcome outcome = lanewise(words);
    EXPECT_EQ(outcome.status, status) << message;
    EXPECT_CONTAINS(outcome.errors, message);
  }
  EXPECT_EQ(contentsOf(kept), "earlier output");
}

TEST_F(Command, CompilesBinariesThatTheDriverRuns) {
  const std::string binary = folder.path() / "k.bin";
  outputOf({"compile", source, "-DVALUE=40 + 2", "--cpu=sapphirerapids", "-o", binary});
  EXPECT_EQ(resultOf(build(programFromBinary(contentsOf(binary)))), 42);
  EXPECT_CONTAINS(outputOf({"compile", binary, "--emit=llvm", "--kernel=k"}), "i32 42");
  const std::string module =
      folder.write("a.spv", assemble(contentsOf(std::string(dataFolder) + "answer.spvasm")));
  EXPECT_EQ(resultOf(build(programFromBinary(outputOf({"compile", module})))), 7);
}

TEST_F(Command, CompilesForAnyCpu) {
  EXPECT_CONTAINS(outputOf({"compile", source, "--emit=asm", "--cpu=x86-64-v4"}), "%zmm");
  EXPECT_EQ(outputOf({"compile", source, "--emit=asm", "--cpu=x86-64"}).find("%ymm"),
            std::string::npos);
}

TEST_F(Command, NeverLeavesBfloat16ToAnInstructionThatFlushes) {
  const std::string rounding = folder.write("round.cl", R"(
    kernel void k(global __bf16* p, global float* q) { size_t i = get_global_id(0); p[i] = i & 1 ? p[i] : (__bf16)q[i]; })");
  for (const char* option : {"-w", "-cl-opt-disable"})
    EXPECT_EQ(
        outputOf({"compile", rounding, "--emit=asm", "--cpu=sapphirerapids", option}).find("2bf16"),
        std::string::npos);
}

TEST_F(Command, CompilesVectorsOfThreeForAvx512) {
  const std::string narrowing = folder.write("three.cl", R"(
    kernel void k(global double3* in, global half* out) {
      vstore_half3(in[get_global_id(0)], get_global_id(0), out);
    })");
  EXPECT_CONTAINS(outputOf({"compile", narrowing, "--emit=asm", "--cpu=x86-64-v4"}), "vcvtps2ph");
}

TEST_F(Command, ExplainsEachKernel) {
  const std::string report = outputOf({"explain", source, "-x", "cl", "--cpu=x86-64-v3"});
  EXPECT_CONTAINS(report, "pick");
  const std::string forced =
      lanewise({"explain", source, "--cpu=x86-64-v3"}, "LANEWISE_FORM=along=x").output;
  EXPECT_CONTAINS(forced, "two kernels.cl:4");
  EXPECT_CONTAINS(forced, "gather");
}

TEST_F(Command, ExplainsWhatEachFormWouldCost) {
  const std::string file = folder.write("columns.cl", R"(
      kernel void k(global int* out) { out[get_global_id(0) * 999 + get_global_id(1)] = 1; })");
  const std::string report = outputOf({"explain", file, "--cpu=x86-64-v3", "--local=16,16"});
  auto costOf = [&](const std::string& form) {
    const std::string start = "considered " + form + ": ";
    EXPECT_CONTAINS(report, start);
    return std::stod(report.substr(report.find(start) + start.size()));
  };
  EXPECT_LT(2 * costOf("lanes along y"), costOf("lanes along x"));
  EXPECT_LT(costOf("work-items on lanes"), costOf("one work-item at a time"));
}

TEST_F(Command, ExplainsWhichGathersStayScalar) {
  auto explain = [&](const std::string& body) {
    const std::string kernel = "kernel void k(global int* out, global const int* in, int n) {"
                               "int i = get_global_id(0);" +
                               body + "}";
    return outputOf({"explain", folder.write("index.cl", kernel), "--cpu=x86-64-v3"});
  };
  EXPECT_CONTAINS(explain("for (int k = 0; k < n; ++k) i = in[i]; out[get_global_id(0)] = i;"),
                  "along x");
  EXPECT_CONTAINS(explain("out[in[i] ^ n] = in[in[i] ^ 1];"), "width 1: lanes would cost more");
}

TEST_F(Command, ExplainsThatGroupsOfOneAreJoinedUnlessThereAreTooFew) {
  const std::string file = folder.write("chain.cl", R"(
      kernel void k(global uint* out, int n) {
        uint x = get_group_id(0) + get_local_id(0);
        for (int i = 0; i < n; ++i) x = x * x + i;
        out[get_group_id(0)] = x;
      })");
  EXPECT_CONTAINS(outputOf({"explain", file, "--local=1", "--global=8"}), "width 8 along x");
  EXPECT_CONTAINS(outputOf({"explain", file, "--local=1", "--global=1"}), "width 1:");
}

TEST_F(Command, ExplainsThatAWaitOrAScalarLoopLeavesTheRestOnLanes) {
  auto explain = [&](const std::string& rest) {
    const std::string kernel = R"(
        kernel void k(global float* x, global volatile int* flags, global int* bins, int n) {
          float v = x[get_global_id(0)];
          for (int i = 0; i < 300; ++i) v = v * v + 0.25f;
          x[get_global_id(0)] = v;)" +
                               rest + "}";
    return outputOf({"explain", folder.write("parts.cl", kernel), "--cpu=x86-64-v3"});
  };
  EXPECT_CONTAINS(explain("if (get_local_id(0) == 0) while (flags[get_group_id(0)] == 0) {}"),
                  " along x\n");
  EXPECT_CONTAINS(explain("bins += get_global_id(0) * n;"
                          "for (int i = 0; i < 500; ++i) bins[i] = bins[i] * 3 + i;"),
                  "with loops that run for one work-item at a time");
}

TEST_F(Command, SaysWhetherTheLoaderSeesTheDriver) {
  const std::string report = outputOf({"info"});
  for (const char* part :
       {"sees the driver", "compute units", "confirmed by the probe", "cl_khr_fp64", "0 entries"})
    EXPECT_CONTAINS(report, part);
  const Outcome unseen = lanewise({"info"}, "OCL_ICD_VENDORS=" + folder.path().string());
  EXPECT_EQ(unseen.status, 1);
  EXPECT_CONTAINS(unseen.output, "set OCL_ICD_VENDORS=" LANEWISE_BUILD_DIR "/vendors");
}

TEST_F(Command, EndsWellBesideADriverThatDoesNot) {
  const std::string library = folder.path() / "rude.so";
  ASSERT_EQ(runCommand(
                {LANEWISE_LLVM_TOOLS "/clang", "-shared", "-fPIC", "-Wl,-z,nodelete", "-o", library,
                 folder.write("rude.c", "[[gnu::destructor]] void end() { __builtin_trap(); }")})
                .errors,
            "");
  folder.write("vendors/a.icd", library + "\n");
  folder.write("vendors/b.icd", contentsOf(LANEWISE_BUILD_DIR "/vendors/lanewise.icd"));
  EXPECT_EQ(lanewise({"info"}, "OCL_ICD_VENDORS=" + (folder.path() / "vendors").string()).status,
            0);
}

TEST_F(Command, NamesASettingWithABadValue) {
  const Outcome outcome = lanewise({"cache"}, "LANEWISE_CACHE_MB=lots");
  EXPECT_EQ(outcome.errors,
            "lanewise: ignoring LANEWISE_CACHE_MB=lots: expected a number of mebibytes\n");
  EXPECT_CONTAINS(outcome.output, "at most 1024 MiB");
}

TEST_F(Command, ShowsAndClearsTheCache) {
  outputOf({"cache"});
  folder.write("lanewise/" + std::string(40, 'a'), "an entry");
  const std::string stranger = folder.write("lanewise/cafe", "not ours");
  EXPECT_CONTAINS(outputOf({"cache"}), "1 entries, 4 KiB");
  EXPECT_CONTAINS(outputOf({"cache", "clear"}), "0 entries");
  EXPECT_EQ(contentsOf(stranger), "not ours");
}

} // namespace
} // namespace lanewise::test
