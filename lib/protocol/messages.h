// What the driver asks of the worker, and the answers. An answer depends only on its request and on
// the files that it lists, which is what lets the driver cache it.
#pragma once

#include "protocol/fields.h"

namespace lanewise::protocol {

/// The three API calls that make a program. Each has its own set of options.
enum class BuildStep : uint8_t { Compile, Link, Build };

/// Its answer is a BuiltProgram.
struct BuildJob {
  BuildStep step = BuildStep::Build;
  std::string options;
  /// What to link. If there are none, `source` is compiled.
  std::vector<abi::Unit> units;
  abi::Source source;
  /// What diagnostics call the source. Its folder is searched for included files.
  std::string sourceName = "<source>";
  std::vector<abi::Header> headers;
};

/// What only an executable has.
struct Executable {
  /// Ready for compiler::compileKernel().
  std::string bitcode;
  /// A hash of the bitcode.
  std::string digest;
  bool optimize = true;
  std::vector<abi::KernelInfo> kernels;
  /// An ELF object that defines the program-scope variables, or empty if there are none.
  std::string variablesObject;
  uint64_t variableBytes = 0;
};

struct BuiltProgram {
  abi::ProgramBinary binary;
  Executable executable;
};

/// Its attachment is the executable's bitcode, and its answer is a KernelCode.
struct KernelJob {
  /// The executable's.
  std::string digest;
  bool optimize = true;
  abi::KernelInfo kernel;
  abi::Specialization specialization;
  abi::CodeOptions options;
  /// Asks for the code that takes the least of the compiler, and says why.
  std::string obstacle;

  /// Whether a failure of this job leaves a plainer one to try. A check of the compiler wants to
  /// see the failure.
  bool mayFallBack() const { return obstacle.empty() && optimize && !options.checkCompiler; }
  void fallBack(const std::string& failure) { obstacle = "vectorising failed: " + failure; }
};

struct KernelCode {
  std::string object;
  std::string entryName;
  abi::CodeInfo info;
  /// The form that the code has, in words.
  std::string summary;
  /// With CodeOptions::checkCompiler: the passes and the kinds of access that made the code.
  std::string transformations;
  /// What asks for this form.
  abi::ForcedForm form;
  std::vector<abi::Rival> rivals;
  /// The CPU time that making it took.
  uint64_t nanoseconds = 0;
};

/// A probe asks whether SPV_KHR_bfloat16 works. It has no job, and its status is the answer.
enum class JobKind : uint8_t { Build, Kernel, Probe };

struct Request {
  JobKind kind = JobKind::Build;
  std::string job;
  /// As in support::Settings.
  std::string cpu;
  std::vector<std::string> disabled;
  /// Where relative paths start.
  std::string directory;
  /// Bulk that the job stands for, so that the cache needn't hash it.
  std::string attachment;
};

/// The state in which the worker found a file. The path may be relative.
struct Dependency {
  enum class Kind : uint8_t { Absent, Directory, Contents, Stamp };

  std::string path;
  Kind kind = Kind::Absent;
  /// The file's bytes or its support::fileStamp().
  std::string state;
};

struct Reply {
  abi::BuildStatus status = abi::BuildStatus::Failure;
  std::string log;
  /// Empty unless the status is Success.
  std::string answer;
  std::vector<Dependency> dependencies;
  /// False if the answer depends on something else as well, such as the time.
  bool repeatable = true;
};

/// What the worker is started with, before the driver's version and its memory cap in bytes. It
/// then reads requests from standard input, a socket, and writes replies to the same socket. Each
/// goes as a string of support/wire.h. What it prints explains its death.
inline constexpr const char* workerCommand = "worker";

inline auto fields(BuildJob& job) {
  return std::tie(job.step, job.options, job.units, job.source, job.sourceName, job.headers);
}
inline auto fields(Executable& executable) {
  return std::tie(executable.bitcode, executable.digest, executable.optimize, executable.kernels,
                  executable.variablesObject, executable.variableBytes);
}
inline auto fields(BuiltProgram& program) {
  return std::tie(program.binary, program.executable);
}
inline auto fields(KernelJob& job) {
  return std::tie(job.digest, job.optimize, job.kernel, job.specialization, job.options,
                  job.obstacle);
}
inline auto fields(KernelCode& code) {
  return std::tie(code.object, code.entryName, code.info, code.summary, code.transformations,
                  code.form, code.rivals, code.nanoseconds);
}
inline auto fields(Request& request) {
  return std::tie(request.kind, request.job, request.cpu, request.disabled, request.directory,
                  request.attachment);
}
inline auto fields(Dependency& dependency) {
  return std::tie(dependency.path, dependency.kind, dependency.state);
}
inline auto fields(Reply& reply) {
  return std::tie(reply.status, reply.log, reply.answer, reply.dependencies, reply.repeatable);
}

} // namespace lanewise::protocol
