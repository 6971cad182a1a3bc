// For tests of the compiler: files, commands, SPIR-V assembly and failed builds.
#pragma once

#include "support/harness.h"

#include <filesystem>

namespace lanewise::test {

inline constexpr const char* lanewiseCommand = LANEWISE_BUILD_DIR "/bin/lanewise";
inline constexpr const char* dataFolder = LANEWISE_TEST_SOURCE_DIR "/data/";

#define EXPECT_CONTAINS(text, part)                                                                \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, part, std::string(text))

/// A new folder, with a space and an accent in its name, that goes when this object does.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  /// Creates a file, and any folders on the way to it, and returns its path.
  std::string write(const std::string& name, const std::string& contents) const;

private:
  std::filesystem::path path_;
};

std::string contentsOf(const std::filesystem::path& file);
std::string replaced(std::string text, const std::string& from, const std::string& to);

struct Outcome {
  /// The exit status, or -1 after a signal.
  int status;
  std::string output;
  std::string errors;
};

Outcome runCommand(const std::vector<std::string>& words);

/// The bytes of a module, made by spirv-as.
std::string assemble(const std::string& assembly, const std::string& version = "1.4");
/// The bytes of the module that Clang, unoptimised, and the translator make of OpenCL C 3.0.
std::string toSpirv(const std::string& source);
Program programFromModule(const std::string& module);

/// Expects the build to fail with `code`, and returns its log.
std::string failureLog(const Program& program, const std::string& options = "",
                       cl_int code = CL_BUILD_PROGRAM_FAILURE);

/// The values that a file of LANEWISE_TRACE has for `key`, in order.
std::vector<std::string> traced(const std::filesystem::path& file, const std::string& key);

/// What the kernel `k(global int*)` leaves in its buffer when one work-item runs.
int resultOf(const Program& program);
/// A source whose resultOf() is `expression`.
std::string sourceGiving(const std::string& expression);

std::string binaryOf(const Program& program);
/// Null if `status` receives an error.
Program programFromBinary(const std::string& binary, cl_int* status = nullptr);

/// The assembly of a kernel k(a, b, out), in which work-item i loads %a and %b from a[i] and b[i],
/// runs `body`, and stores %r0, %r1 and so on from out[i * results]. Types are named %bf, %f16,
/// %f32, %f64, %i8, %i16, %i32, %i64 and %bool, and %bf4 and so on for vectors; %std is OpenCL.std.
struct Elementwise {
  std::string in;
  std::string out;
  std::string body;
  int results = 1;
  std::string decorations;
  /// Types, constants, variables and functions.
  std::string definitions;

  std::string assembly() const;
};

} // namespace lanewise::test
