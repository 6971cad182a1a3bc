#include "CL/jit/program.h"

#include "CL/jit/compiled_kernel.h"
#include "CL/jit/compiler_client.h"
#include "CL/jit/process_state.h"
#include "CL/jit/worker_process.h"
#include "abi/spirv_module.h"
#include "support/settings.h"
#include "support/wire.h"

#include <algorithm>
#include <deque>

namespace lanewise::jit {
namespace {

void addUnits(protocol::BuildJob& job, const Program& program) {
  if (auto binary = abi::readProgramBinary(program.binary()))
    std::ranges::move(binary->units, std::back_inserter(job.units));
}

/// The job that builds a binary's units. Options that a unit already has would add nothing.
protocol::BuildJob rebuildJob(const Program& binary, std::string_view options) {
  protocol::BuildJob job{.step = protocol::BuildStep::Build};
  addUnits(job, binary);
  if (job.units.size() != 1 || job.units.front().options != options)
    job.options = options;
  return job;
}

/// How to find the answer of a build in the cache again.
struct Origin {
  std::string job;
  std::vector<std::string> disabled;
};

class ProgramImpl final : public Program {
public:
  ProgramImpl(abi::BinaryType type, std::string binary, protocol::Executable executable = {})
      : type_(type), binary_(std::move(binary)), variableBytes_(executable.variableBytes),
        code_{std::move(executable.bitcode), std::move(executable.digest), executable.optimize,
              CodeLibrary(std::move(executable.variablesObject))} {}

  static std::shared_ptr<Program> create(protocol::BuiltProgram built, Origin origin) {
    std::vector<abi::KernelInfo> kernels = std::move(built.executable.kernels);
    auto program = std::make_shared<ProgramImpl>(
        built.binary.type, abi::writeProgramBinary(built.binary), std::move(built.executable));
    for (abi::KernelInfo& info : kernels)
      program->kernelList_.push_back(
          &program->kernels_.emplace_back(std::move(info), program->code_, program));
    program->origin_ = std::move(origin);
    return program;
  }

  void expectReload() const override {
    if (kernels_.empty() || origin_.job.empty() || isExpected_.exchange(true))
      return;
    auto reply = askCache(protocol::JobKind::Build, origin_.job, origin_.disabled);
    const auto built =
        reply ? support::decode<protocol::BuiltProgram>(reply->answer) : std::nullopt;
    // An included file may have changed, and another build have taken the entry.
    if (!built || built->executable.digest != code_.digest ||
        abi::writeProgramBinary(built->binary) != binary_)
      return;
    reply->log.clear();
    std::erase_if(reply->dependencies, [](const protocol::Dependency& dependency) {
      return dependency.kind != protocol::Dependency::Kind::Stamp;
    });
    tellCache(protocol::JobKind::Build, support::encode(rebuildJob(*this, "")), origin_.disabled,
              *reply);
  }

  abi::BinaryType type() const override { return type_; }
  const std::string& binary() const override { return binary_; }
  std::span<Kernel* const> kernels() const override { return kernelList_; }
  uint64_t globalVariableBytes() const override { return variableBytes_; }

private:
  abi::BinaryType type_;
  std::string binary_;
  uint64_t variableBytes_;
  ProgramCode code_;
  std::deque<CompiledKernel> kernels_;
  std::vector<Kernel*> kernelList_;
  /// Empty unless it was built straight from source.
  Origin origin_;
  mutable std::atomic<bool> isExpected_ = false;
};

/// Whether the translator that is actually installed can do bfloat16.
class Bfloat16Probe {
public:
  /// The user's disabled features, and the extension too unless the probe confirms it.
  const std::vector<std::string>& disabled() {
    return isConfirmed() ? abi::disabledFeatures() : disabledWithout_;
  }
  const abi::FeatureSet& features() { return isConfirmed() ? abi::deviceFeatures() : without_; }

  void afterFork() {}
  std::mutex mutex;

private:
  enum class Verdict : uint8_t { Unknown, Confirmed, Refuted };

  static std::vector<std::string> withExtension(std::vector<std::string> names) {
    names.emplace_back(abi::bfloat16Extension);
    return names;
  }

  bool isConfirmed() {
    if (verdict_ == Verdict::Unknown && abi::deviceFeatures().has(abi::bfloat16Extension)) {
      try {
        const bool works =
            askCompiler(protocol::JobKind::Probe, {}).status == abi::BuildStatus::Success;
        verdict_ = works ? Verdict::Confirmed : Verdict::Refuted;
      } catch (const WorkerFailure&) {
        return false; // The next worker may live to answer.
      }
    }
    return verdict_ == Verdict::Confirmed;
  }

  std::atomic<Verdict> verdict_ = Verdict::Unknown;
  std::vector<std::string> disabledWithout_ = withExtension(abi::disabledFeatures());
  abi::FeatureSet without_{disabledWithout_};
};

bool needsProbe(const abi::Source& source) {
  return source.language == abi::Language::Spirv &&
         abi::SpirvModule(source.text).declaresExtension(abi::bfloat16Extension);
}

BuildResult run(protocol::BuildJob job) {
  if (support::settings().code.checkBounds)
    job.options += " -gline-tables-only";
  const bool probe =
      needsProbe(job.source) || std::ranges::any_of(job.units, needsProbe, &abi::Unit::code);
  try {
    const Origin origin{support::encode(job),
                        probe ? processState<Bfloat16Probe>().disabled() : abi::disabledFeatures()};
    protocol::Reply reply = askCompiler(protocol::JobKind::Build, origin.job, origin.disabled);
    if (reply.status != abi::BuildStatus::Success)
      return {reply.status, std::move(reply.log)};
    auto built = support::decode<protocol::BuiltProgram>(reply.answer);
    if (!built)
      throw WorkerFailure("the compiler's reply is damaged");
    return {reply.status, std::move(reply.log),
            ProgramImpl::create(std::move(*built), job.units.empty() ? origin : Origin())};
  } catch (const WorkerFailure& failure) {
    return {abi::BuildStatus::Failure, std::string("error: ") + failure.what() + "\n"};
  }
}

} // namespace

BuildResult build(const abi::Source& source, std::string_view options) {
  return run(
      {.step = protocol::BuildStep::Build, .options = std::string(options), .source = source});
}

BuildResult build(const Program& binary, std::string_view options) {
  return run(rebuildJob(binary, options));
}

BuildResult compile(const abi::Source& source, std::string_view options,
                    std::span<const abi::Header> headers) {
  return run({.step = protocol::BuildStep::Compile,
              .options = std::string(options),
              .source = source,
              .headers = {headers.begin(), headers.end()}});
}

BuildResult link(std::span<const std::shared_ptr<Program>> inputs, std::string_view options) {
  protocol::BuildJob job{.step = protocol::BuildStep::Link, .options = std::string(options)};
  for (const auto& input : inputs)
    addUnits(job, *input);
  return run(std::move(job));
}

std::shared_ptr<Program> openBinary(std::string_view bytes) {
  const auto binary = abi::readProgramBinary(bytes);
  return binary ? std::make_shared<ProgramImpl>(binary->type, std::string(bytes)) : nullptr;
}

bool isSpirv(std::string_view module) {
  return abi::SpirvModule::hasHeader(module);
}

std::optional<size_t> specConstantSize(std::string_view module, uint32_t id) {
  return abi::SpirvModule(module).specConstantSize(id);
}

const abi::FeatureSet& spirvFeatures() {
  return processState<Bfloat16Probe>().features();
}

} // namespace lanewise::jit
