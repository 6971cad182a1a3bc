#pragma once

#include "CL/core/context.h"
#include "CL/jit/program.h"

#include <functional>
#include <optional>
#include <span>

namespace lanewise::core {

class Program final : public Object<Program, _cl_program> {
public:
  using Devices = std::vector<Ref<Device>>;

  /// Where one device stands. Devices that are built together share the result.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    /// The result of the last build, or else the binary that the program was made from.
    std::shared_ptr<jit::Program> code;

    bool isExecutable() const {
      return status == CL_BUILD_SUCCESS && code->type() == abi::BinaryType::Executable;
    }
  };

  /// One kernel's code for each of devices(). Null where a device has no executable.
  struct KernelCode {
    std::shared_ptr<jit::Program> program;
    jit::Kernel* kernel = nullptr;
  };

  Program(Context& context, abi::Source source);
  /// `binaries` has one for each device.
  Program(Context& context, Devices devices, std::vector<std::shared_ptr<jit::Program>> binaries);
  /// An empty program, for link().
  Program(Context& context, Devices devices);

  Context& context() const { return *context_; }
  const Devices& devices() const { return devices_; }
  /// The place in devices() of `device`, or of the nearest one that it was cut from.
  std::optional<size_t> indexOf(const Device& device) const;
  /// The text or module that the program was made from, if it is in that language.
  const std::string* text(abi::Language language) const;
  Build buildFor(const Device& device) const;

  void setSpecConstant(cl_uint id, size_t size, const void* value);

  // These take some of devices(). They throw if the request is invalid, and otherwise record the
  // outcome for each device and return it.
  abi::BuildStatus build(const Devices& targets, const std::string& options);
  abi::BuildStatus compile(const Devices& targets, const std::string& options,
                           std::span<const abi::Header> headers);
  abi::BuildStatus link(const std::vector<Ref<Program>>& inputs, const std::string& options);

  /// Fails unless some device has an executable.
  std::vector<std::string> kernelNames() const;
  /// Finds a kernel, and refuses to build again until detachKernel().
  std::vector<KernelCode> attachKernel(std::string_view name);
  void detachKernel();

private:
  using Inputs = std::vector<std::shared_ptr<jit::Program>>;
  struct Step {
    size_t device;
    Inputs inputs;
  };

  std::vector<Step> stepsFor(const Devices& targets) const;
  /// Calls `translate` once for each different set of inputs among the steps.
  abi::BuildStatus
  perform(const char* what, const std::vector<Step>& steps, const std::string& options,
          const std::function<jit::BuildResult(const abi::Source&, const Inputs&)>& translate);
  const Build& firstExecutable() const;

  Ref<Context> context_;
  Devices devices_;
  /// Only its specialisation constants change, under the lock.
  std::optional<abi::Source> source_;
  Inputs binaries_;

  mutable exec::Mutex mutex_;
  std::vector<Build> builds_;
  unsigned kernelCount_ = 0;
};

} // namespace lanewise::core
