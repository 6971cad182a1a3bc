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
  std::string digest;
  bool optimize;
  CodeLibrary variables;
};

class CompiledKernel final : public Kernel {
public:
  /// `owner` keeps both `code` and this kernel alive.
  CompiledKernel(abi::KernelInfo info, ProgramCode& code, std::weak_ptr<const void> owner)
      : info_(std::move(info)), code_(code), owner_(std::move(owner)) {}

  const abi::KernelInfo& info() const override { return info_; }
  LaunchCode codeFor(const abi::Launch& launch, unsigned threads) override;

private:
  using Key = abi::Specialization;

  std::shared_ptr<Contest> open(const Key& key, bool waits);
  bool isWorthWaiting(const abi::Launch& launch, unsigned threads);
  uint64_t expectedEffort() const;
  Contest::Staff staffFor(const Key& key);

  protocol::KernelJob jobFor(const Key& key, const abi::ForcedForm& form) const;
  std::optional<Variant> load(const protocol::KernelJob& job);
  Variant compile(const protocol::KernelJob& job);
  Variant compileOrFallBack(protocol::KernelJob job);
  Variant link(const protocol::Reply& reply);

  abi::KernelInfo info_;
  ProgramCode& code_;
  std::weak_ptr<const void> owner_;

  /// Guards the rest. The background threads never take it, so a fork can't find it held by them.
  std::mutex mutex_;
  VariantTable variants_;
  /// Runs any launch, until there is something better.
  std::optional<Variant> quick_;
  /// How often a launch has waited for tuned code.
  unsigned waits_ = 0;
};

} // namespace lanewise::jit
