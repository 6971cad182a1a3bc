#include "CL/core/kernel.h"

#include <cstring>
#include <span>

namespace lanewise::core {
namespace {

using abi::ArgumentKind;

/// Reads a handle from bytes that need not be aligned.
template <typename Handle>
Handle handleAt(const void* bytes) {
  Handle handle = nullptr;
  if (bytes)
    std::memcpy(&handle, bytes, sizeof handle);
  return handle;
}

bool overlap(const Memory& a, const Memory& b) {
  return a.data() < b.data() + b.size() && b.data() < a.data() + a.size();
}

/// Stops far beyond any real size, but where more can still be added.
uint64_t addSizes(uint64_t total, uint64_t size) {
  return total + std::min(size, UINT64_MAX / 2 - total);
}

} // namespace

Kernel::Kernel(Program& program, std::string_view name)
    : program_(program), code_(program.attachKernel(name)),
      info_(&std::ranges::find_if(code_, &Program::KernelCode::kernel)->kernel->info()) {
  try {
    block_.resize(info_->argumentBytes);
    bindings_.resize(info_->arguments.size());
  } catch (...) {
    program.detachKernel();
    throw;
  }
}

Kernel::~Kernel() {
  program_->detachKernel();
}

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> copy = make<Kernel>(*program_, info_->name);
  const std::lock_guard lock(mutex_);
  copy->block_ = block_;
  copy->bindings_ = bindings_;
  return copy;
}

const abi::ArgumentInfo& Kernel::argument(cl_uint index) const {
  require(index < info_->arguments.size(), CL_INVALID_ARG_INDEX, "kernel '", info_->name, "' has ",
          info_->arguments.size(), " arguments, so none has index ", index);
  return info_->arguments[index];
}

const Program::KernelCode& Kernel::codeFor(const Device& device, cl_int code) const {
  const std::optional<size_t> index = program_->indexOf(device);
  require(index && code_[*index].kernel, code, "the kernel's program is not built for the device");
  return code_[*index];
}

void Kernel::refuse(cl_int code, cl_uint index, const auto&... why) const {
  const std::string& name = info_->arguments[index].name;
  fail(code, "argument ", index, name.empty() ? "" : " (" + name + ")", " of kernel '", info_->name,
       "' ", why...);
}

void Kernel::bind(cl_uint index, const void* bytes, Binding binding) {
  const abi::ArgumentInfo& place = info_->arguments[index];
  binding.isSet = true;
  const std::lock_guard lock(mutex_);
  if (bytes)
    std::memcpy(block_.data() + place.offset, bytes, place.size);
  bindings_[index] = std::move(binding);
}

void Kernel::setArgument(cl_uint index, size_t size, const void* value) {
  const abi::ArgumentInfo& expected = argument(index);
  if (expected.kind == ArgumentKind::Local) {
    if (value)
      refuse(CL_INVALID_ARG_VALUE, index, "points to local memory, so its value must be null");
    if (size == 0)
      refuse(CL_INVALID_ARG_SIZE, index, "points to local memory, whose size must not be 0");
    return bind(index, nullptr, {.localBytes = size});
  }

  const bool mayBeNull =
      expected.kind == ArgumentKind::Global || expected.kind == ArgumentKind::Constant;
  if (!value && !mayBeNull && expected.kind != ArgumentKind::Sampler)
    refuse(CL_INVALID_ARG_VALUE, index, "needs a value");
  if (size != expected.size)
    refuse(CL_INVALID_ARG_SIZE, index, "takes ", expected.size, " bytes, not ", size);

  if (expected.kind == ArgumentKind::Value) {
    bind(index, value, {});
  } else if (expected.kind == ArgumentKind::Sampler) {
    auto* const handle = handleAt<cl_sampler>(value);
    if (!context().arguments.contains(handle) || !Sampler::find(handle))
      refuse(CL_INVALID_SAMPLER, index, "needs a sampler of the kernel's context");
    const Sampler::Modes& modes = Sampler::from(handle).modes;
    const uint64_t bits = abi::samplerBits(modes.normalized, modes.addressing, modes.filter);
    bind(index, &bits, {});
  } else if (auto* const handle = handleAt<cl_mem>(value); handle || !mayBeNull) {
    setMemory(index, handle);
  } else {
    setPointer(index, nullptr);
  }
}

void Kernel::setMemory(cl_uint index, cl_mem handle) {
  const abi::ArgumentInfo& expected = info_->arguments[index];
  Memory* const memory = context().arguments.contains(handle) ? Memory::find(handle) : nullptr;
  if (!memory)
    refuse(CL_INVALID_MEM_OBJECT, index, "needs a memory object of the kernel's context");
  const void* address = memory->data();
  if (expected.kind == ArgumentKind::Image) {
    if (!memory->image())
      refuse(CL_INVALID_MEM_OBJECT, index, "needs an image, not a buffer");
    if (memory->type() != expected.imageType)
      refuse(CL_INVALID_ARG_VALUE, index, "needs an image of another type");
    if (expected.access == CL_KERNEL_ARG_ACCESS_READ_ONLY && (memory->flags() & CL_MEM_WRITE_ONLY))
      refuse(CL_INVALID_ARG_VALUE, index, "is read, but the image is write-only");
    if (expected.access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && (memory->flags() & CL_MEM_READ_ONLY))
      refuse(CL_INVALID_ARG_VALUE, index, "is written, but the image is read-only");
    address = &memory->image()->descriptor();
  } else if (memory->image()) {
    refuse(CL_INVALID_MEM_OBJECT, index, "needs a buffer, not an image");
  }
  bind(index, &address, {.memory = memory, .lifetime = memory->lifetime()});
}

void Kernel::setPointer(cl_uint index, const void* address) {
  const ArgumentKind kind = argument(index).kind;
  if (kind != ArgumentKind::Global && kind != ArgumentKind::Constant)
    refuse(CL_INVALID_ARG_VALUE, index, "is not a pointer to global or constant memory");
  bind(index, &address, {.isRawPointer = address != nullptr});
}

uint64_t Kernel::localArgumentBytes() const {
  const std::lock_guard lock(mutex_);
  uint64_t total = 0;
  for (const Binding& binding : bindings_)
    total = addSizes(total, binding.localBytes);
  return total;
}

Kernel::Snapshot::Snapshot(const Kernel& kernel)
    : block(kernel.block_.size()), held(kernel.bindings_.size()) {
  const std::lock_guard lock(kernel.mutex_);
  std::ranges::copy(kernel.block_, block.data());
  for (cl_uint index = 0; index < held.size(); ++index) {
    const Binding& binding = kernel.bindings_[index];
    if (!binding.isSet)
      kernel.refuse(CL_INVALID_KERNEL_ARGS, index, "is not set");
    if (binding.memory) {
      if (binding.lifetime.expired())
        kernel.refuse(CL_INVALID_KERNEL_ARGS, index, "is a memory object that has been released");
      for (const Ref<Memory>& earlier : std::span(held.data(), index))
        separateBuffers &= !earlier || !overlap(*earlier, *binding.memory);
      held.data()[index] = binding.memory;
    } else if (binding.isRawPointer) {
      separateBuffers = false;
    } else if (binding.localBytes != 0) {
      std::memcpy(block.data() + kernel.info_->arguments[index].offset, &paddedLocalBytes,
                  sizeof paddedLocalBytes);
      localBytes = addSizes(localBytes, binding.localBytes);
      paddedLocalBytes += (binding.localBytes + abi::maxAlignment - 1) & -abi::maxAlignment;
    }
  }
}

} // namespace lanewise::core
