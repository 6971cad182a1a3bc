#pragma once

#include "CL/core/memory.h"
#include "CL/core/program.h"

#include "CL/core/inline_array.h"

namespace lanewise::core {

class Kernel final : public Object<Kernel, _cl_kernel> {
public:
  /// The arguments as one launch needs them.
  struct Snapshot {
    /// Fails unless every argument is set and still alive.
    explicit Snapshot(const Kernel& kernel);

    InlineArray<std::byte, 128> block;
    InlineArray<Ref<Memory>, 8> held;
    /// The local arguments' sizes as given, and as they are laid out.
    uint64_t localBytes = 0;
    uint64_t paddedLocalBytes = 0;
    /// As in abi::Launch.
    bool separateBuffers = true;
  };

  Kernel(Program& program, std::string_view name);
  ~Kernel();
  Ref<Kernel> clone() const;

  Program& program() const { return *program_; }
  Context& context() const { return program_->context(); }
  /// What is the same for all devices: the name and the arguments.
  const abi::KernelInfo& info() const { return *info_; }
  const abi::ArgumentInfo& argument(cl_uint index) const;
  /// Fails with `code` if the program has no executable for the device.
  const Program::KernelCode& codeFor(const Device& device, cl_int code) const;

  /// Checks and sets an argument of any kind, as clSetKernelArg does.
  void setArgument(cl_uint index, size_t size, const void* value);
  /// Sets a global or constant pointer to an address.
  void setPointer(cl_uint index, const void* address);

  /// The sum of the sizes of the local arguments set so far.
  uint64_t localArgumentBytes() const;

private:
  struct Binding {
    bool isSet = false;
    /// An address that is not null, and whose extent is unknown.
    bool isRawPointer = false;
    uint64_t localBytes = 0;
    Memory* memory = nullptr;
    std::weak_ptr<void> lifetime;
  };

  void bind(cl_uint index, const void* bytes, Binding binding);
  void setMemory(cl_uint index, cl_mem handle);
  /// Throws an error whose message names the argument.
  [[noreturn]] void refuse(cl_int code, cl_uint index, const auto&... why) const;

  Ref<Program> program_;
  std::vector<Program::KernelCode> code_;
  const abi::KernelInfo* info_;

  mutable exec::Mutex mutex_;
  std::vector<std::byte> block_;
  std::vector<Binding> bindings_;
};

} // namespace lanewise::core
