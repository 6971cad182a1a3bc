// A kernel and the variants that have been compiled of it.
#pragma once

#include "CL/jit/code_library.h"
#include "CL/jit/compiler_client.h"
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
  void expect() override;
  LaunchCode codeFor(const abi::Launch& launch, unsigned threads) override;

private:
  using Key = abi::Specialization;

  /// A launch, and the threads that it has.
  struct Demand {
    const abi::Launch& launch;
    unsigned threads;
  };

  Key keyFor(Demand demand) const;
  void guess(Demand demand);
  const Variant* standInFor(const Key& wanted, const Contest* lender) const;
  std::shared_ptr<Contest> open(const Key& key, Demand demand, bool hasStandIn);
  std::shared_ptr<Contest> resume(const Key& key, Demand demand, bool hasStandIn);
  bool isWorthWaiting(Demand demand);
  uint64_t expectedEffort() const;
  Contest::Staff staffFor(const Key& key);

  protocol::KernelJob jobFor(const Key& key, const abi::ForcedForm& form) const;
  std::optional<Variant> load(const protocol::KernelJob& job);
  Variant compile(const protocol::KernelJob& job, Priority priority = Priority::Normal);
  Variant await(protocol::KernelJob job, Demand demand);
  Variant link(const protocol::Reply& reply);

  abi::KernelInfo info_;
  ProgramCode& code_;
  std::weak_ptr<const void> owner_;

  std::atomic<bool> isExpected_ = false;
  std::atomic<bool> hasLaunched_ = false;
  /// What was compiled ahead of the first launch. Both are set before `hasGuess_`.
  Key guessedKey_;
  Variant guessed_;
  std::atomic<bool> hasGuess_ = false;

  /// Guards the rest. The background threads never take it, so a fork can't find it held by them.
  std::mutex mutex_;
  VariantTable variants_;
  /// Runs any launch, until there is something better.
  std::optional<Variant> quick_;
  /// How often a launch has waited for tuned code.
  unsigned waits_ = 0;
};

} // namespace lanewise::jit
