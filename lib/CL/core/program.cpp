#include "CL/core/program.h"

#include "CL/core/trace.h"

#include <cstring>

namespace lanewise::core {
namespace {

bool sameDefinition(const abi::KernelInfo& a, const abi::KernelInfo& b) {
  return std::ranges::equal(a.arguments, b.arguments, [](const auto& x, const auto& y) {
    return x.kind == y.kind && x.offset == y.offset && x.size == y.size &&
           x.imageType == y.imageType;
  });
}

} // namespace

Program::Program(Context& context, Devices devices)
    : context_(context), devices_(std::move(devices)), builds_(devices_.size()) {}

Program::Program(Context& context, abi::Source source) : Program(context, context.devices) {
  source_ = std::move(source);
}

Program::Program(Context& context, Devices devices, Inputs binaries)
    : Program(context, std::move(devices)) {
  binaries_ = std::move(binaries);
  for (size_t i = 0; i < builds_.size(); ++i)
    builds_[i].code = binaries_[i];
}

std::optional<size_t> Program::indexOf(const Device& device) const {
  for (const Device* whole = &device; whole; whole = whole->parent())
    if (const auto found = std::ranges::find(devices_, whole, &Ref<Device>::get);
        found != devices_.end())
      return found - devices_.begin();
  return std::nullopt;
}

const std::string* Program::text(abi::Language language) const {
  return source_ && source_->language == language ? &source_->text : nullptr;
}

Program::Build Program::buildFor(const Device& device) const {
  const std::optional<size_t> index = indexOf(device);
  require(index.has_value(), CL_INVALID_DEVICE, "the device does not belong to the program");
  const std::lock_guard lock(mutex_);
  return builds_[*index];
}

void Program::setSpecConstant(cl_uint id, size_t size, const void* value) {
  const std::string* module = text(abi::Language::Spirv);
  require(module, CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
  const std::optional<size_t> expected = jit::specConstantSize(*module, id);
  require(expected.has_value(), CL_INVALID_SPEC_ID, "the module has no constant with id ", id);
  require(value, CL_INVALID_VALUE, "the value is null");
  abi::SpecConstant constant{id};
  require(size == *expected && size <= sizeof constant.value, CL_INVALID_VALUE, "constant ", id,
          " takes ", *expected, " bytes, not ", size);
  std::memcpy(&constant.value, value, size);
  const std::lock_guard lock(mutex_);
  std::erase_if(source_->specConstants, [&](const auto& earlier) { return earlier.id == id; });
  source_->specConstants.push_back(constant);
}

std::vector<Program::Step> Program::stepsFor(const Devices& targets) const {
  // Building for a device builds for the sub-devices cut from it too.
  std::vector<bool> wanted(devices_.size());
  for (const Ref<Device>& target : targets) {
    const std::optional<size_t> index = indexOf(*target);
    require(index.has_value(), CL_INVALID_DEVICE, "a device does not belong to the program");
    for (size_t i = 0; i < devices_.size(); ++i)
      wanted[i] = wanted[i] || i == *index || devices_[i]->isPartOf(*target);
  }
  std::vector<Step> steps;
  for (size_t i = 0; i < devices_.size(); ++i)
    if (wanted[i])
      steps.push_back({i, binaries_.empty() ? Inputs{} : Inputs{binaries_[i]}});
  return steps;
}

abi::BuildStatus Program::perform(
    const char* what, const std::vector<Step>& steps, const std::string& options,
    const std::function<jit::BuildResult(const abi::Source&, const Inputs&)>& translate) {
  const trace::Span span("build", what);
  std::unique_lock lock(mutex_);
  require(kernelCount_ == 0, CL_INVALID_OPERATION, "the program still has kernels");
  for (const Step& step : steps)
    require(builds_[step.device].status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "another thread is building the program");
  const abi::Source source = source_.value_or(abi::Source{});
  for (const Step& step : steps)
    builds_[step.device] = {CL_BUILD_IN_PROGRESS};
  lock.unlock();

  std::vector<Build> results;
  abi::BuildStatus worst = abi::BuildStatus::Success;
  try {
    for (const Step& step : steps) {
      const size_t same = std::ranges::find(steps, step.inputs, &Step::inputs) - steps.begin();
      if (same < results.size()) {
        results.push_back(results[same]);
        continue;
      }
      jit::BuildResult result = translate(source, step.inputs);
      worst = std::max(worst, result.status);
      results.push_back({result.program ? CL_BUILD_SUCCESS : CL_BUILD_ERROR, options,
                         std::move(result.log), std::move(result.program)});
    }
  } catch (...) {
    lock.lock();
    for (const Step& step : steps)
      builds_[step.device].status = CL_BUILD_ERROR;
    throw;
  }
  lock.lock();
  for (size_t i = 0; i < steps.size(); ++i)
    builds_[steps[i].device] = std::move(results[i]);
  return worst;
}

abi::BuildStatus Program::build(const Devices& targets, const std::string& options) {
  require(source_ || !binaries_.empty(), CL_INVALID_OPERATION,
          "a program that clLinkProgram made cannot be built");
  return perform(
      "build", stepsFor(targets), options, [&](const abi::Source& source, const Inputs& inputs) {
        return inputs.empty() ? jit::build(source, options) : jit::build(*inputs[0], options);
      });
}

abi::BuildStatus Program::compile(const Devices& targets, const std::string& options,
                                  std::span<const abi::Header> headers) {
  require(source_.has_value(), CL_INVALID_OPERATION, "the program has no source or SPIR-V");
  return perform("compile", stepsFor(targets), options,
                 [&](const abi::Source& source, const Inputs&) {
                   return jit::compile(source, options, headers);
                 });
}

abi::BuildStatus Program::link(const std::vector<Ref<Program>>& inputs,
                               const std::string& options) {
  std::vector<Step> steps = stepsFor(devices_);
  for (Step& step : steps) {
    const Device& device = *devices_[step.device];
    for (const Ref<Program>& input : inputs) {
      const Build build = input->indexOf(device) ? input->buildFor(device) : Build{};
      require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
              "another thread is compiling an input");
      if (build.code && build.code->type() != abi::BinaryType::Executable)
        step.inputs.push_back(build.code);
    }
    require(step.inputs.empty() || step.inputs.size() == inputs.size(), CL_INVALID_OPERATION,
            "some inputs are not compiled objects or libraries");
  }
  // A device for which nothing is compiled is left out.
  std::erase_if(steps, [](const Step& step) { return step.inputs.empty(); });
  require(!steps.empty(), CL_INVALID_OPERATION, "no input is a compiled object or a library");
  return perform("link", steps, options, [&](const abi::Source&, const Inputs& objects) {
    return jit::link(objects, options);
  });
}

const Program::Build& Program::firstExecutable() const {
  const auto found = std::ranges::find_if(builds_, &Build::isExecutable);
  require(found != builds_.end(), CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built");
  return *found;
}

std::vector<std::string> Program::kernelNames() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const jit::Kernel* kernel : firstExecutable().code->kernels())
    names.push_back(kernel->info().name);
  return names;
}

std::vector<Program::KernelCode> Program::attachKernel(std::string_view name) {
  auto find = [&](const Build& build) {
    const auto kernels = build.code->kernels();
    const auto found = std::ranges::find_if(
        kernels, [&](const jit::Kernel* kernel) { return kernel->info().name == name; });
    return found != kernels.end() ? *found : nullptr;
  };
  const std::lock_guard lock(mutex_);
  const jit::Kernel* const first = find(firstExecutable());
  if (!first)
    fail(CL_INVALID_KERNEL_NAME, "the program has no kernel '", std::string(name), "'");
  std::vector<KernelCode> code(builds_.size());
  for (size_t i = 0; i < builds_.size(); ++i) {
    if (!builds_[i].isExecutable())
      continue;
    code[i] = {builds_[i].code, find(builds_[i])};
    require(code[i].kernel && sameDefinition(code[i].kernel->info(), first->info()),
            CL_INVALID_KERNEL_DEFINITION, "kernel '", first->info().name,
            "' differs between the program's devices");
  }
  for (const KernelCode& each : code)
    if (each.kernel)
      each.kernel->expect();
  ++kernelCount_;
  return code;
}

void Program::detachKernel() {
  const std::lock_guard lock(mutex_);
  --kernelCount_;
}

} // namespace lanewise::core
