// A kernel and the variants that have been compiled of it.
#pragma once

#include "CL/jit/code_library.h"
#include "CL/jit/program.h"
#include "protocol/messages.h"

#include <atomic>
#include <mutex>

namespace lanewise::jit {

/// What the kernels of one executable share.
struct ProgramCode {
  std::string bitcode;
  bool optimize;
  CodeLibrary library;
};

class CompiledKernel final : public Kernel {
public:
  /// `owner` keeps both `code` and this kernel alive.
  CompiledKernel(abi::KernelInfo info, ProgramCode& code, std::weak_ptr<const void> owner)
      : info_(std::move(info)), code_(code), owner_(std::move(owner)) {}

  const abi::KernelInfo& info() const override { return info_; }
  const Variant& variantFor(const abi::Launch& launch) override;

private:
  struct Slot {
    abi::Specialization specialization;
    Variant variant;
    std::atomic<bool> ready = false;
  };

  const Slot* find(const abi::Specialization& wanted) const;
  void compileFirst(const abi::Specialization& wanted);
  void compileLater(const abi::Specialization& wanted);
  void fill(Slot& slot);
  Variant generate(const protocol::KernelJob& job);

  abi::KernelInfo info_;
  ProgramCode& code_;
  std::weak_ptr<const void> owner_;

  /// Held to add a slot. Readers need only the atomics.
  std::mutex mutex_;
  std::array<Slot, 8> slots_;
  std::atomic<size_t> slotCount_ = 0;
  /// Serves launches that have no variant of their own.
  std::atomic<const Variant*> newest_ = nullptr;
};

} // namespace lanewise::jit
