// Builds programs and gives their kernels' code. Everything here is thread-safe. Only
// std::bad_alloc is thrown, unless a comment says otherwise.
#pragma once

#include "CL/jit/contest.h"
#include "abi/features.h"
#include "abi/kernel_info.h"
#include "abi/launch.h"
#include "abi/program.h"

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>

namespace lanewise::jit {

/// Code generation failed. what() names the cause.
struct CompileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct LaunchCode {
  /// What can run the launch now.
  const Variant* variant = nullptr;
  /// It is quick code, or was made for another key.
  bool standsIn = false;
  /// Where better code may turn up, or null. Its variants can all run the launch.
  std::shared_ptr<Contest> contest;
  /// The contest of that other key.
  std::shared_ptr<Contest> lender;
};

/// A kernel of a built program. It lives as long as its program.
class Kernel {
public:
  virtual const abi::KernelInfo& info() const = 0;

  /// Notes that the application has asked for this kernel, and so is likely to launch it.
  virtual void expect() = 0;

  /// The code for a launch whose sizes are set, which the launch must hold until it ends. It waits
  /// for the compiler only if no code that could run the launch is at hand, and may then throw
  /// CompileError.
  virtual LaunchCode codeFor(const abi::Launch& launch, unsigned threads) = 0;

protected:
  ~Kernel() = default;
};

/// A compiled object, a library or an executable. A launch must hold its program until it ends.
class Program {
public:
  virtual ~Program() = default;

  virtual abi::BinaryType type() const = 0;
  /// As CL_PROGRAM_BINARIES gives it.
  virtual const std::string& binary() const = 0;
  /// Prepares the cache for a build of binary(), which the application is about to save.
  virtual void expectReload() const = 0;
  /// Empty unless build() or link() made this executable.
  virtual std::span<Kernel* const> kernels() const = 0;
  /// CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE.
  virtual uint64_t globalVariableBytes() const = 0;
};

struct BuildResult {
  abi::BuildStatus status = abi::BuildStatus::Failure;
  std::string log;
  /// Null unless the status is Success.
  std::shared_ptr<Program> program;
};

BuildResult build(const abi::Source& source, std::string_view options);
/// Makes an executable, with fresh program-scope variables, of a program of any type.
BuildResult build(const Program& binary, std::string_view options);
BuildResult compile(const abi::Source& source, std::string_view options,
                    std::span<const abi::Header> headers);
/// Links objects and libraries. Makes a library with -create-library, otherwise an executable.
BuildResult link(std::span<const std::shared_ptr<Program>> inputs, std::string_view options);

/// Opens what Program::binary() gave, without the compiler. Null if it is damaged or foreign.
std::shared_ptr<Program> openBinary(std::string_view bytes);

/// Whether `module` starts with a SPIR-V header, in either byte order. Building finds other faults,
/// and explains them in its log.
bool isSpirv(std::string_view module);

/// The size that clSetProgramSpecializationConstant expects, if `module` has such a constant.
std::optional<size_t> specConstantSize(std::string_view module, uint32_t id);

/// The features for SPIR-V queries: deviceFeatures(), less what the translator can't confirm. The
/// first call may start the worker.
const abi::FeatureSet& spirvFeatures();

/// Ends the worker if it is idle. The next cache miss starts another.
void unloadCompiler();

} // namespace lanewise::jit
