#include "CL/core/launch.h"

#include "CL/core/bounds_report.h"
#include "CL/core/recycler.h"
#include "CL/core/trace.h"
#include "CL/jit/printf_buffer.h"
#include "abi/launch_plan.h"
#include "support/settings.h"

#include <cstring>

namespace lanewise::core {
namespace {

/// Finding code that is already there takes less than this, and stays off the timeline.
constexpr uint64_t codeGenerationNanoseconds = 50'000;

class LaunchCommand final : public CommandOf<KernelLaunch> {
public:
  using CommandOf::CommandOf;

  static void* operator new(size_t) { return Recycler<sizeof(LaunchCommand)>::allocate(); }
  static void operator delete(void* memory) { Recycler<sizeof(LaunchCommand)>::free(memory); }
};

void checkLocalSize(const abi::KernelInfo& kernel, const abi::Launch& launch, bool isEmpty) {
  const abi::Size3& local = launch.localSize;
  const abi::Size3& required = kernel.requiredWorkGroupSize;
  require(required[0] == 0 || local == required, CL_INVALID_WORK_GROUP_SIZE, "kernel '",
          kernel.name, "' requires a local size of ", required[0], " x ", required[1], " x ",
          required[2]);
  for (unsigned i = 0; i < 3; ++i) {
    require(local[i] != 0, CL_INVALID_WORK_GROUP_SIZE, "the local size is 0 in dimension ", i);
    require(local[i] <= abi::maxWorkGroupSize, CL_INVALID_WORK_ITEM_SIZE, "the local size ",
            local[i], " in dimension ", i, " is over the limit of ", abi::maxWorkGroupSize);
    require(isEmpty || !kernel.uniformWorkGroups || launch.globalSize[i] % local[i] == 0,
            CL_INVALID_WORK_GROUP_SIZE, "the local size ", local[i],
            " does not divide the global size ", launch.globalSize[i], " in dimension ", i,
            ", and kernel '", kernel.name, "' was built for uniform work-groups");
  }
  const uint64_t items = local[0] * local[1] * local[2];
  const uint32_t lanes = kernel.traits.subGroupSize;
  require(kernel.requiredSubGroups == 0 || (items + lanes - 1) / lanes == kernel.requiredSubGroups,
          CL_INVALID_WORK_GROUP_SIZE, "kernel '", kernel.name, "' requires ",
          kernel.requiredSubGroups, " sub-groups of ", lanes, " in a work-group, which has ", items,
          " work-items");
  require(items <= abi::maxWorkGroupSize, CL_INVALID_WORK_GROUP_SIZE, "a work-group of ", items,
          " work-items is over the limit of ", abi::maxWorkGroupSize);
}

} // namespace

abi::Launch shapeLaunch(const abi::KernelInfo& kernel, const Range& range, const Device& device) {
  require(range.dimensions >= 1 && range.dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "a range has 1 to 3 dimensions, not ", range.dimensions);
  abi::Launch launch{.workDim = range.dimensions};
  const bool isEmpty = range.isEmpty();
  uint64_t items = 1;
  for (unsigned i = 0; i < range.dimensions && !isEmpty; ++i) {
    launch.globalSize[i] = range.global[i];
    launch.globalOffset[i] = range.offset ? range.offset[i] : 0;
    require(!__builtin_mul_overflow(items, range.global[i], &items), CL_INVALID_GLOBAL_WORK_SIZE,
            "the number of work-items does not fit in a size_t");
    require(launch.globalOffset[i] <= SIZE_MAX - range.global[i], CL_INVALID_GLOBAL_OFFSET,
            "the offset plus the global size does not fit in a size_t in dimension ", i);
  }

  if (range.local) {
    std::copy_n(range.local, range.dimensions, launch.localSize.begin());
  } else if (kernel.requiredWorkGroupSize[0] != 0) {
    std::copy_n(kernel.requiredWorkGroupSize.begin(), range.dimensions, launch.localSize.begin());
  } else if (kernel.requiredSubGroups != 0) {
    launch.localSize[0] = uint64_t{kernel.requiredSubGroups} * kernel.traits.subGroupSize;
  } else {
    launch.localSize = abi::defaultLocalSize(kernel.traits, launch.globalSize,
                                             kernel.uniformWorkGroups, device.computeUnits());
    return launch;
  }
  // Applications that round the local size down to an empty range's mean no harm.
  if (isEmpty && std::ranges::count(launch.localSize, 0) != 0)
    return {.workDim = range.dimensions};
  checkLocalSize(kernel, launch, isEmpty);
  return launch;
}

KernelLaunch::KernelLaunch(const Kernel& kernel, const Range& range, const Device& device)
    : KernelLaunch(kernel, kernel.codeFor(device, CL_INVALID_PROGRAM_EXECUTABLE), range, device) {}

KernelLaunch::KernelLaunch(const Kernel& kernel, const Program::KernelCode& code,
                           const Range& range, const Device& device)
    : sharedMemory_(kernel.context().sharedMemory), program_(code.program),
      info_(&code.kernel->info()), threads_(device.placement().threads), arguments_(kernel) {
  abi::Launch launch = shapeLaunch(*info_, range, device);
  launch.localArgumentBytes = arguments_.paddedLocalBytes;
  launch.separateBuffers = arguments_.separateBuffers;
  const uint64_t localBytes = info_->traits.localBytes + arguments_.localBytes;
  require(localBytes <= localMemoryBytes, CL_OUT_OF_RESOURCES, "kernel '", info_->name, "' needs ",
          localBytes, " bytes of local memory, and the device has ", localMemoryBytes);
  if (range.isEmpty())
    return;

  if (support::settings().code.checkBounds)
    bounds_ = argumentBounds();
  const trace::Span span("code generation", info_->name, codeGenerationNanoseconds);
  code_ = code.kernel->codeFor(launch, threads_);
  threads_ = abi::usefulThreads(info_->traits, launch, threads_);
  plan_ = TiledLaunch(launch, code_.variant->code.info, threads_);
  require(plan_.scratchBytes <= maxAllocationBytes(), CL_OUT_OF_RESOURCES,
          "a work-group of kernel '", info_->name, "' needs ", plan_.scratchBytes,
          " bytes of private and local memory, and the limit is ", maxAllocationBytes());
}

void KernelLaunch::run(exec::Runner& runner) const {
  if (!code_.variant)
    return;
  TiledLaunch plan = plan_;
  std::optional<jit::PrintfBuffer> output;
  if (info_->usesPrintf)
    plan.launch.host = &output.emplace();
  std::optional<abi::BoundsCheck> check;
  if (bounds_)
    plan.launch.bounds = &check.emplace(abi::BoundsCheck{bounds_->data()});
  // Aligning the arguments here is cheaper than allocating an aligned command.
  const auto& block = arguments_.block;
  InlineArray<std::byte, 512> room(block.size() + abi::maxAlignment);
  std::byte* const aligned =
      room.data() + -reinterpret_cast<uintptr_t>(room.data()) % abi::maxAlignment;
  std::copy_n(block.data(), block.size(), aligned);
  runLaunch(runner, code_, plan, aligned, threads_);
  if (output)
    output->flush();
  if (check)
    reportBounds(*check, *info_);
}

Footprint KernelLaunch::footprint() const {
  if (!code_.variant)
    return {};
  // Any kernel may follow a pointer that it finds in memory, or use the program's variables.
  Footprint result{.indirect = true};
  for (size_t index = 0; index < info_->arguments.size(); ++index) {
    const abi::ArgumentInfo& argument = info_->arguments[index];
    const Bytes memory = memoryOf(index).value_or(Bytes());
    if (argument.access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
      result.read(memory);
    if (argument.access != CL_KERNEL_ARG_ACCESS_READ_ONLY &&
        argument.kind != abi::ArgumentKind::Constant)
      result.write(memory);
  }
  return result;
}

std::optional<Bytes> KernelLaunch::memoryOf(size_t index) const {
  if (const Ref<Memory>& object = arguments_.held.data()[index])
    return Bytes(object->data(), object->size());
  const abi::ArgumentInfo& argument = info_->arguments[index];
  if (argument.kind != abi::ArgumentKind::Global && argument.kind != abi::ArgumentKind::Constant)
    return std::nullopt;
  const void* address = nullptr;
  std::memcpy(&address, arguments_.block.data() + argument.offset, sizeof address);
  if (!address)
    return Bytes();
  if (const auto block = sharedMemory_.find(address))
    return Bytes(block->base, block->size);
  return std::nullopt;
}

std::vector<abi::ArgumentRange> KernelLaunch::argumentBounds() const {
  std::vector<abi::ArgumentRange> bounds(info_->arguments.size());
  for (size_t index = 0; index < bounds.size(); ++index) {
    const std::optional<Bytes> memory = memoryOf(index);
    // An image's argument points to its descriptor, not to its pixels.
    if (!memory || info_->arguments[index].kind == abi::ArgumentKind::Image)
      continue;
    const auto begin = reinterpret_cast<uintptr_t>(memory->data());
    bounds[index] = {begin, begin + memory->size()};
  }
  return bounds;
}

Ref<Command> makeLaunch(Queue& queue, cl_command_type type, const Kernel& kernel,
                        const Range& range) {
  return new LaunchCommand(queue, type, kernel, range, queue.device());
}

} // namespace lanewise::core
