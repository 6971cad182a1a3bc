// The OpenCL C front end: versions, options, sources, linking, binaries and argument info.
#include "support/api.h"
#include "support/programs.h"

#include <sstream>

namespace lanewise::test {
namespace {

int evaluate(const std::string& source, const std::string& options = "") {
  return resultOf(build(source, options));
}

std::string failure(const std::string& source, const std::string& options = "") {
  return failureLog(programFromSource(source), options);
}

Program compiled(const std::string& source, const std::string& options = "",
                 const std::vector<std::pair<const char*, std::string>>& headers = {}) {
  std::vector<Program> owned;
  std::vector<cl_program> handles;
  std::vector<const char*> names;
  for (const auto& [name, text] : headers) {
    handles.push_back(owned.emplace_back(programFromSource(text)).get());
    names.push_back(name);
  }
  Program program = programFromSource(source);
  if (clCompileProgram(program.get(), 0, nullptr, options.c_str(), headers.size(),
                       headers.empty() ? nullptr : handles.data(),
                       headers.empty() ? nullptr : names.data(), nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error(buildLog(program));
  return program;
}

Program linked(std::vector<cl_program> inputs, const char* options = "",
               cl_int expected = CL_SUCCESS) {
  cl_int status = CL_SUCCESS;
  Program program(clLinkProgram(context(), 0, nullptr, options, inputs.size(), inputs.data(),
                                nullptr, nullptr, &status));
  EXPECT_EQ(status, expected);
  return program;
}

TEST(Language, HasEachVersionAndDefaultsTo12) {
  const std::string source = sourceGiving("__OPENCL_C_VERSION__ * 1000 + __OPENCL_VERSION__");
  EXPECT_EQ(evaluate(source), 120300);
  EXPECT_EQ(evaluate(source, "-cl-std=CL1.0"), 100300);
  EXPECT_EQ(evaluate(source, "-cl-std=CL1.1"), 110300);
  EXPECT_EQ(evaluate(source, "-cl-std=CL2.0"), 200300);
  EXPECT_EQ(evaluate(source, "-cl-std=CL3.0"), 300300);
}

TEST(Language, DefinesTheFeaturesThatTheDeviceReports) {
  std::ostringstream source;
  for (const auto& feature :
       queryArray<cl_name_version>(clGetDeviceInfo, device(), CL_DEVICE_OPENCL_C_FEATURES))
    source << "#ifndef " << feature.name << "\n#error " << feature.name << "\n#endif\n";
  source << "#if defined __opencl_c_pipes || defined __opencl_c_device_enqueue\n#error\n#endif\n";
  EXPECT_EQ(evaluate(source.str() + sourceGiving("cl_khr_fp16"), "-cl-std=CL3.0"), 1);
}

TEST(Language, HasExtensionsInTheDefaultVersionAndWarnsOfNothing) {
  const Program program = build(
      "#pragma OPENCL EXTENSION cl_khr_extended_bit_ops : enable\n" +
          sourceGiving(
              "bit_reverse(1 << 30) + dot((char4)3, (char4)1) + intel_sub_group_shuffle(100, 0)"),
      "-Werror");
  EXPECT_EQ(resultOf(program), 114);
  EXPECT_EQ(buildLog(program), "");
}

TEST(Language, InlineFunctionsAndTypePunningWork) {
  const std::string source = R"(
    inline int twice(int x) { return 2 * x; }
    kernel void k(global int* out) { *out = 1; *(global float*)out = 0x1p-148f; *out = twice(*out); })";
  EXPECT_EQ(evaluate(source), 4);
  EXPECT_EQ(evaluate(source, "-cl-opt-disable"), 4);
}

TEST(Language, WarnsOfAnExtensionThatDoesNotExistAndOfNoOther) {
  const auto enabling = [](const std::string& name) {
    return "#pragma OPENCL EXTENSION " + name + " : enable\n";
  };
  std::string all;
  std::istringstream names(queryText(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS));
  for (std::string name; names >> name;)
    all += enabling(name);
  for (const char* version : {"-cl-std=CL1.2", "-cl-std=CL3.0"})
    EXPECT_EQ(buildLog(build(all + sourceGiving("1"), version)), "");
  EXPECT_CONTAINS(failure(all + enabling("cl_khr_fp46"), "-Werror"), "cl_khr_fp46");
  EXPECT_EQ(evaluate(R"(#define ON _Pragma("OPENCL EXTENSION cl_ext_float_atomics : enable"))"
                     "\nON\n" +
                         sourceGiving("1"),
                     "-Werror"),
            1);
}

TEST(Language, WarnsOfMismatchedPointers) {
  const std::string source = "kernel void k(global int* p) { global float* q = p; *q = 1; }";
  EXPECT_CONTAINS(buildLog(build(source)), "warning: incompatible pointer types");
  EXPECT_EQ(evaluate(source), 0x3f800000);
  EXPECT_CONTAINS(failure(source, "-Werror"), "error: incompatible pointer types");
}

TEST(Language, HasAsmStatementsThatDoNothing) {
  EXPECT_EQ(evaluate(R"(kernel void k(global int* p) {
    int x = *p + 3, y;
    long z = 40;
    __asm__ volatile("" ::: "memory");
    __asm__("" : "+r"(x), "+r"(z));
    __asm__("nop\n" : "=r"(y) : "0"(x), "r"(p));
    __asm__("" : "+m"(*p));
    *p = y + z;
  })"),
            42);
}

TEST(Options, MayNameTheLanguageAndMacrosWithADollar) {
  EXPECT_EQ(evaluate(sourceGiving("$a + $b"), "-x cl -D$a -D $b=4"), 5);
}

TEST(Arguments, HaveNamesWithoutAnOption) {
  EXPECT_EQ(queryText(clGetKernelArgInfo, kernelOf(build(sourceGiving("1")), "k").get(), 0,
                      CL_KERNEL_ARG_NAME),
            "out");
}

TEST(Source, MayHaveByteOrderMarksCrlfAndAccents) {
  EXPECT_EQ(evaluate("\xef\xbb\xbf// Größe\r\n#define SIZE \\\r\n 7\r\n\xef\xbb\xbf" +
                         sourceGiving("SIZE"),
                     "\xef\xbb\xbf-Werror\r\n"),
            7);
}

TEST(Source, WithErrorsGetsALogAndTheNextBuildWorks) {
  const std::string log = failure("\n" + sourceGiving("missing"));
  EXPECT_CONTAINS(log, "<source>:2:41: error: use of undeclared identifier 'missing'");
  EXPECT_EQ(evaluate(sourceGiving("1")), 1);
}

TEST(Source, ThatCannotRunIsRefusedAtBuildTime) {
  EXPECT_CONTAINS(failure("int absent(void);" + sourceGiving("absent()")),
                  "undefined function 'absent', called by 'k'");
  EXPECT_CONTAINS(failure("extern constant int absent;" + sourceGiving("absent")),
                  "undefined variable 'absent'");
  EXPECT_CONTAINS(
      failure("int f(int n) { return n > 1 ? f(n - 1) / f(n - 2) : 1; }" + sourceGiving("f(*out)")),
      "'f' is recursive");
  EXPECT_CONTAINS(failure("kernel void k() { __asm__(\"ud2\"); }"), "inline assembly");
  EXPECT_CONTAINS(failure("__attribute__((intel_reqd_sub_group_size(3))) kernel void k() {}"),
                  "sub-group size of 3");
  EXPECT_CONTAINS(
      failure("global char vast[1 << 27];" + sourceGiving("vast[*out]"), "-cl-std=CL3.0"),
      "variable 'vast' takes 134217728 bytes");
  EXPECT_CONTAINS(failure(sourceGiving("*(private int*)__builtin_alloca(*out)")),
                  "__builtin_alloca");
  EXPECT_CONTAINS(failure("#include \"/dev/zero\""), "/dev/zero");
}

TEST(Source, CannotReachTheHostsFunctions) {
  EXPECT_CONTAINS(failure("int getpid(void);" + sourceGiving("getpid()")), "undefined function");
  EXPECT_CONTAINS(failure("int __lw_absent(void);" + sourceGiving("__lw_absent()")), "reserved");
  EXPECT_EQ(evaluate("int absent(void); int unused(void) { return absent(); }" + sourceGiving("2")),
            2);
}

TEST(Options, DefineMacrosAndFindHeaders) {
  const TemporaryFolder folder;
  folder.write("in clude/value.h", "\xef\xbb\xbf#define VALUE 30\r\n");
  EXPECT_EQ(evaluate("#include <value.h>\n" + sourceGiving("VALUE + A + sizeof(T) + sizeof(S) + C"),
                     R"(-D A=100 -DT="unsigned short" -DS=\"abc\" -DC='\1' -I ")" +
                         folder.path().string() + "/in clude\""),
            137);
}

TEST(Options, ThatAreWrongAreNamed) {
  for (const auto& [options, named] : {std::pair{"-cl-fast", "'-cl-fast'"},
                                       {"-cl-std=CL9.9", "CL9.9"},
                                       {"-I", "'-I' needs a folder"},
                                       {"-D -w", "'-D' needs a macro name"},
                                       {"-DA=\"b", "closing quote"},
                                       {"-create-library", "-create-library"},
                                       {"-load x.so", "'-load'"}})
    EXPECT_CONTAINS(failureLog(programFromSource(""), options, CL_INVALID_BUILD_OPTIONS), named);
}

TEST(Options, ControlWarningsAndDebugInfo) {
  const std::string source = "#warning careful\n" + sourceGiving("3");
  EXPECT_CONTAINS(buildLog(build(source)), "warning: careful");
  EXPECT_EQ(buildLog(build(source, "-w")), "");
  EXPECT_CONTAINS(failure(source, "-Werror"), "error: careful");
  EXPECT_EQ(evaluate(source, "-g"), 3);
  EXPECT_EQ(evaluate(source, "-g -cl-opt-disable"), 3);
}

TEST(Linking, JoinsObjectsAndLibraries) {
  const Program main =
      compiled("#include \"lib/api.h\"\n" + sourceGiving("f() + g() + helper()"), "",
               {{"lib/api.h", "#include <more.h>\nint f(void);"},
                {"more.h", "int g(void); static int helper(void) { return 100; }"},
                {"more.h", "#error the first header of a name counts"}});
  const Program f =
      compiled("static int helper(void) { return 20; } int f(void) { return helper(); }");
  const Program g = compiled("int g(void) { return 3; }", "-cl-std=CL3.0");
  const Program library = linked({f.get(), g.get()}, "-create-library");
  EXPECT_EQ(resultOf(linked({main.get(), programFromBinary(binaryOf(library)).get()})), 123);

  EXPECT_CONTAINS(buildLog(linked({main.get(), f.get()}, "", CL_LINK_PROGRAM_FAILURE)),
                  "undefined function 'g'");
  EXPECT_CONTAINS(buildLog(linked({library.get(), g.get()}, "", CL_LINK_PROGRAM_FAILURE)),
                  "multiply defined");
  linked({g.get()}, "-cl-fast", CL_INVALID_LINKER_OPTIONS);
  EXPECT_EQ(resultOf(linked({main.get(), library.get()}, "-DX -I . -cl-std=CL1.2 -w -Werror")),
            123);
}

TEST(Variables, AreSharedByAProgramsKernelsAndByNothingElse) {
  const std::string source = R"(
    constant int steps[2] = {1, 10};
    global int count = 5;
    global int* global counter = &count;
    constant int* global step_size = &steps[1];
    global int memcpy;
    kernel void add() { static int calls; *counter += *step_size + calls++; }
    kernel void k(global int* out) { *out = step_size == steps + 1 ? count + memcpy : 0; })";
  const Program first = build(source, "-cl-std=CL3.0");
  const Program second = build(source, "-cl-std=CL3.0");
  run(first, "add", {{1}});
  run(first, "add", {{1}});
  EXPECT_EQ(resultOf(first), 26);
  EXPECT_EQ(resultOf(second), 5);
  EXPECT_EQ(query<size_t>(clGetProgramBuildInfo, first.get(), device(),
                          CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE),
            28U);
}

TEST(Arguments, MayFillTheReportedSizeInEachOfManyCalls) {
  size_t bytes = 0;
  check(clGetDeviceInfo(device(), CL_DEVICE_MAX_PARAMETER_SIZE, sizeof bytes, &bytes, nullptr));
  std::string source = "int first(int* p";
  std::string call = "*out += first(out + 1";
  for (size_t index = 1; index < bytes / sizeof(void*); ++index) {
    source += ", int* p" + std::to_string(index);
    call += ", out";
  }
  source += ") { return *p; }\nkernel void k(global int* out) {\n";
  const int calls = bytes / sizeof(void*) / 2;
  for (int index = 0; index < calls; ++index)
    source += call + ");\n";
  std::vector<int> out{0, 1};
  run(build(source + "}", "-cl-std=CL3.0"), "k", {{1}}, out);
  EXPECT_EQ(out[0], calls);
}

TEST(Arguments, MayBeLargerThanTheReportedSize) {
  std::array<int, 16384> values{};
  values.back() = 7;
  std::vector<int> out(1);
  run(build(R"(typedef struct { int values[16384]; } Large;
               kernel void k(global int* out, Large large) { *out = large.values[16383]; })"),
      "k", {{1}}, out, values);
  EXPECT_EQ(out[0], 7);
}

TEST(Arguments, AreDescribedAndLaidOut) {
  const Program program = build(R"(
    typedef struct { char c; double3 d; } Mixed;
    kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(uint4)))
    void k(char tiny, Mixed mixed, short3 odd, global volatile int* restrict out, long16 wide) {
      *out = tiny + mixed.c + mixed.d.z + odd.z + wide.sf;
    })",
                                "-cl-kernel-arg-info");
  const Kernel kernel = kernelOf(program, "k");
  EXPECT_EQ(queryText(clGetKernelArgInfo, kernel.get(), 1, CL_KERNEL_ARG_TYPE_NAME), "Mixed");
  EXPECT_EQ(queryText(clGetKernelArgInfo, kernel.get(), 3, CL_KERNEL_ARG_NAME), "out");
  EXPECT_EQ(query<cl_bitfield>(clGetKernelArgInfo, kernel.get(), 3, CL_KERNEL_ARG_TYPE_QUALIFIER),
            cl_bitfield{CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT});
  EXPECT_EQ(queryText(clGetKernelInfo, kernel.get(), CL_KERNEL_ATTRIBUTES),
            "reqd_work_group_size(1,1,1) vec_type_hint(uint4)");

  struct {
    cl_char c = 20;
    cl_double3 d{{0, 0, 300}};
  } mixed;
  cl_long16 wide{};
  wide.s[15] = 50000;
  std::vector<int> out(1);
  run(program, "k", {{1}, {1}}, cl_char{1}, mixed, cl_short3{{0, 0, 4000}}, out, wide);
  EXPECT_EQ(out[0], 54321);
}

TEST(Binary, RunsWithoutItsSource) {
  const std::string binary = binaryOf(build(sourceGiving("VALUE"), "-DVALUE=9"));
  const Program program = build(programFromBinary(binary));
  EXPECT_EQ(resultOf(program), 9);
  EXPECT_EQ(binaryOf(program), binary);
}

TEST(Binary, ThatIsDamagedOrForeignIsRefused) {
  const std::string binary = binaryOf(build(sourceGiving("9")));
  std::vector<std::string> bad{binary + '\0', contentsOf("/proc/self/exe"), sourceGiving("9")};
  for (size_t at = 1; at < binary.size(); at += 1 + at / 16) {
    bad.push_back(binary.substr(0, at));
    bad.emplace_back(binary)[at] ^= 1 << at % 8;
  }
  for (const std::string& bytes : bad) {
    cl_int status = CL_SUCCESS;
    EXPECT_EQ(programFromBinary(bytes, &status), nullptr);
    ASSERT_EQ(status, CL_INVALID_BINARY);
  }
}

// The fixture is an OpenCL C unit linked with a specialised SPIR-V one. It must never be remade.
TEST(Binary, OfFormatVersion1OpensOnEveryCpu) {
  for (const char* cpu : {"", "x86-64"})
    inNewProcess([&] {
      setenv("LANEWISE_CPU", cpu, 1);
      EXPECT_EQ(
          resultOf(build(programFromBinary(contentsOf(std::string(dataFolder) + "version1.bin")))),
          2042);
    });
}

} // namespace
} // namespace lanewise::test
