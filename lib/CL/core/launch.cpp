#include "CL/core/launch.h"

#include "CL/core/bounds_report.h"
#include "CL/core/recycler.h"
#include "CL/core/trace.h"
#include "CL/jit/printf_buffer.h"
#include "abi/launch_plan.h"
#include "support/settings.h"

namespace lanewise::core {
namespace {

/// Finding code that is already there takes less than this, and stays off the timeline.
constexpr uint64_t codeGenerationNanoseconds = 50'000;

class LaunchCommand final : public Command {
public:
  LaunchCommand(Queue& queue, cl_command_type type, const Kernel& kernel, const Range& range)
      : Command(queue, type) {
    const Device& device = queue.device();
    const Program::KernelCode& code = kernel.codeFor(device, CL_INVALID_PROGRAM_EXECUTABLE);
    program_ = code.program;
    info_ = &code.kernel->info();
    launch_ = shapeLaunch(*info_, range, device);
    arguments_.emplace(kernel);
    launch_.localArgumentBytes = arguments_->paddedLocalBytes;
    launch_.separateBuffers = arguments_->separateBuffers;
    const uint64_t localBytes = info_->traits.localBytes + arguments_->localBytes;
    require(localBytes <= localMemoryBytes, CL_OUT_OF_RESOURCES, "kernel '", info_->name,
            "' needs ", localBytes, " bytes of local memory, and the device has ",
            localMemoryBytes);
    if (range.isEmpty())
      return;

    if (support::settings().code.checkBounds) {
      bounds_ = std::make_unique<BoundsReport>(kernel, *arguments_);
      launch_.bounds = bounds_->record();
    }
    const trace::Span span("code generation", info_->name, codeGenerationNanoseconds);
    variant_ = code.kernel->variantFor(launch_);
    const jit::Variant& variant = *variant_;
    tiles_ = abi::planTiles(variant.code, launch_, device.computeUnits());
    scratchBytes_ = abi::scratchBytes(variant.code, launch_);
    require(scratchBytes_ <= maxAllocationBytes(), CL_OUT_OF_RESOURCES, "a work-group of kernel '",
            info_->name, "' needs ", scratchBytes_,
            " bytes of private and local memory, and the limit is ", maxAllocationBytes());
  }

  static void* operator new(size_t) { return Recycler<sizeof(LaunchCommand)>::allocate(); }
  static void operator delete(void* memory) { Recycler<sizeof(LaunchCommand)>::free(memory); }

private:
  void execute(exec::Runner& runner) override {
    std::optional<jit::PrintfBuffer> output;
    if (info_->usesPrintf)
      launch_.host = &output.emplace();
    // Aligning the arguments here is cheaper than allocating an aligned command.
    auto& block = arguments_->block;
    InlineArray<std::byte, 512> room(block.size() + abi::maxAlignment);
    std::byte* const aligned =
        room.data() + -reinterpret_cast<uintptr_t>(room.data()) % abi::maxAlignment;
    std::copy_n(block.data(), block.size(), aligned);
    if (variant_ && variant_->code.waits) {
      // Each thread that comes takes the earliest tile that nobody has started.
      std::atomic<uint64_t> next = 0;
      runner.forEach(std::min<uint64_t>(tiles_, origin.placement->threads), scratchBytes_,
                     [&](void* scratch, uint64_t, uint64_t) {
                       for (uint64_t tile = 0; (tile = next++) < tiles_;)
                         variant_->entry(aligned, &launch_, scratch, tile, tile + 1);
                     });
    } else {
      runner.forEach(tiles_, scratchBytes_, [&](void* scratch, uint64_t first, uint64_t last) {
        variant_->entry(aligned, &launch_, scratch, first, last);
      });
    }
    if (output)
      output->flush();
    if (bounds_)
      bounds_->conclude(*info_);
  }

  void discard() noexcept override {
    arguments_.reset();
    variant_.reset();
    program_.reset();
  }

  std::string_view name() const override { return info_->name; }

  std::vector<trace::Detail> details() const override {
    if (!variant_)
      return {};
    std::vector<trace::Detail> list{{"variant", variant_->name}, {"form", variant_->summary}};
    if (!variant_->transformations.empty())
      list.emplace_back("transformations", variant_->transformations);
    return list;
  }

  std::shared_ptr<jit::Program> program_;
  const abi::KernelInfo* info_;
  /// Null for an empty range.
  std::shared_ptr<const jit::Variant> variant_;
  abi::Launch launch_;
  uint64_t tiles_ = 0;
  uint64_t scratchBytes_ = 0;
  std::optional<Kernel::Snapshot> arguments_;
  std::unique_ptr<BoundsReport> bounds_;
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

Ref<Command> makeLaunch(Queue& queue, cl_command_type type, const Kernel& kernel,
                        const Range& range) {
  return new LaunchCommand(queue, type, kernel, range);
}

} // namespace lanewise::core
