// A kernel and the variants that have been compiled of it.
#pragma once

#include "CL/jit/code_library.h"
#include "CL/jit/program.h"
#include "CL/jit/variant_table.h"
#include "protocol/messages.h"

#include <mutex>

namespace lanewise::jit {

/// What the kernels of one executable share.
struct ProgramCode {
  std::string bitcode;
  bool optimize;
  CodeLibrary variables;
};

class CompiledKernel final : public Kernel {
public:
  /// `owner` keeps both `code` and this kernel alive.
  CompiledKernel(abi::KernelInfo info, ProgramCode& code, std::weak_ptr<const void> owner)
      : info_(std::move(info)), code_(code), owner_(std::move(owner)) {}

  const abi::KernelInfo& info() const override { return info_; }
  std::shared_ptr<const Variant> variantFor(const abi::Launch& launch) override;

private:
  protocol::KernelJob jobFor(const abi::Specialization& key) const;
  Variant compileFirst(const abi::Specialization& key);
  void compileLater(const abi::Specialization& key, const std::shared_ptr<VariantSlot>& slot);
  Variant generate(const protocol::KernelJob& job);

  abi::KernelInfo info_;
  ProgramCode& code_;
  std::weak_ptr<const void> owner_;

  /// Guards the table. The background thread never takes it, so a fork can't find it held by that.
  std::mutex mutex_;
  VariantTable variants_;
};

} // namespace lanewise::jit
