#include "CL/jit/compiled_kernel.h"

#include "CL/jit/background.h"
#include "CL/jit/compiler_client.h"
#include "CL/jit/worker_process.h"
#include "abi/launch_plan.h"
#include "abi/variant_key.h"
#include "support/settings.h"
#include "support/wire.h"

#include <cstdio>

namespace lanewise::jit {
namespace {

// Times are in nanoseconds.
/// What compiling tuned code takes, roughly.
constexpr uint64_t leastEffort = 30'000'000;
constexpr uint64_t effortPerInstruction = 200'000;
/// Below this effort, quick code would save too little to be worth making.
constexpr uint64_t patience = 250'000'000;
constexpr double quickInstructionNanoseconds = 0.2;
/// A program that comes back is likely to come back again. It waits for tuned code if that takes no
/// more than this many times what the kernel has run so far.
constexpr uint64_t repayment = 2000;
/// A program with more shapes than this makes do with quick code while theirs compiles.
constexpr unsigned mostWaits = 3;

void log(const CompileError& failure) {
  if (support::settings().log)
    std::fprintf(stderr, "lanewise: %s\n", failure.what());
}

std::optional<Variant> tryTo(const auto& compile) {
  try {
    return compile();
  } catch (const CompileError& failure) {
    log(failure);
    return std::nullopt;
  }
}

} // namespace

LaunchCode CompiledKernel::codeFor(const abi::Launch& launch, unsigned threads) {
  const Key wanted = code_.optimize ? abi::specializationFor(info_.traits, launch, threads) : Key();
  const std::lock_guard lock(mutex_);
  LaunchCode code{.contest = variants_.find(wanted)};
  if (code.contest && (code.variant = code.contest->champion()))
    return code;

  code.lender = variants_.nearest(wanted);
  auto waits = [&] { return !code.lender && isWorthWaiting(launch, threads); };
  if (!code.contest && !abi::isTrifle(info_.traits, launch) && variants_.admits(wanted))
    code.contest = open(wanted, waits());
  if (!code.contest && !code.lender && !(code.contest = variants_.find({})))
    code.contest = open({}, waits());

  if (code.contest && (code.variant = code.contest->champion()))
    return code;
  code.standsIn = true;
  if (code.lender) {
    code.variant = code.lender->champion();
    // Its next champion need not suit this launch, but it may have come since the look-up.
    if (!abi::suits(code.variant->code.info.assumes, wanted))
      code.variant = nullptr;
  }
  if (!code.variant) {
    if (!quick_)
      quick_ = compileOrFallBack(jobFor({}, {.quick = true}));
    code.variant = &*quick_;
  }
  return code;
}

/// Takes up the key's contest where the last process left it. `waits` says whether to compile the
/// proposal now, if the cache lacks it.
std::shared_ptr<Contest> CompiledKernel::open(const Key& key, bool waits) {
  const support::Settings& settings = support::settings();
  std::shared_ptr<Contest> contest;
  if (!settings.measure || settings.code.form != abi::ForcedForm() || !code_.optimize) {
    contest = std::make_shared<Contest>(Standing{.hasChampion = true},
                                        compileOrFallBack(jobFor(key, settings.code.form)),
                                        Contest::Staff());
    variants_.add(key, contest);
    return contest;
  }

  Standing standing =
      support::decode<Standing>(loadNote(support::encode(jobFor(key, {})))).value_or(Standing());
  std::optional<Variant> champion;
  if (standing.hasChampion)
    champion = load(jobFor(key, standing.champion));
  if (!champion) {
    const uint64_t effort = expectedEffort();
    standing = {.waiting = {{.price = effort <= patience ? 0 : effort / 10, .effort = effort}},
                .spent = standing.spent};
    waits |= effort <= repayment * standing.spent;
  } else {
    // A process that ended before its order came would leave the next to order it again, for ever.
    waits = standing.isOrdered && standing.waiting.front().effort <= patience;
  }

  std::optional<Variant> next;
  if (!champion || standing.isOrdered) {
    const Entrant& entrant = standing.waiting.front();
    next = load(jobFor(key, entrant.form));
    if (!next && waits)
      next = champion ? tryTo([&] { return compile(jobFor(key, entrant.form)); })
                      : compileOrFallBack(jobFor(key, {}));
    if (!next && !waits && standing.isOrdered)
      standing.paid -= entrant.price;
    standing.isOrdered = next || waits;
  }
  const bool delivers = standing.isOrdered;
  contest = std::make_shared<Contest>(std::move(standing), std::move(champion), staffFor(key));
  if (delivers)
    contest->deliver(std::move(next));
  contest->spend(0);
  variants_.add(key, contest);
  return contest;
}

/// Whether a launch that has no code should wait for tuned code, not for quick code.
bool CompiledKernel::isWorthWaiting(const abi::Launch& launch, unsigned threads) {
  const double quickRun =
      quickInstructionNanoseconds * abi::itemsOf(launch) * info_.traits.instructions / threads;
  const uint64_t effort = expectedEffort();
  return !quick_ && (effort <= patience || effort <= quickRun) && waits_++ < mostWaits;
}

uint64_t CompiledKernel::expectedEffort() const {
  return leastEffort + effortPerInstruction * info_.traits.instructions;
}

Contest::Staff CompiledKernel::staffFor(const Key& key) {
  auto order = [this, key](Contest& contest, const abi::ForcedForm& form, bool isFirst) {
    auto task = [this, key, form, owner = owner_, weak = contest.weak_from_this()] {
      const auto alive = owner.lock();
      const auto target = alive ? weak.lock() : nullptr;
      if (!target)
        return;
      try {
        target->deliver(compile(jobFor(key, form)));
      } catch (const CompileError&) {
        target->deliver(std::nullopt);
        throw;
      }
    };
    runInBackground(isFirst ? Line::Proposals : Line::Rivals,
                    "making variant " + abi::variantName(info_.name, key), task);
  };
  auto save = [subject = support::encode(jobFor(key, {}))](const Standing& standing) {
    runInBackground(Line::Notes, "saving a measurement",
                    [subject, note = support::encode(standing)] { storeNote(subject, note); });
  };
  return {order, save};
}

protocol::KernelJob CompiledKernel::jobFor(const Key& key, const abi::ForcedForm& form) const {
  protocol::KernelJob job{code_.digest, code_.optimize, info_, key, support::settings().code};
  job.options.form = form;
  return job;
}

std::optional<Variant> CompiledKernel::load(const protocol::KernelJob& job) {
  const auto reply = askCache(protocol::JobKind::Kernel, support::encode(job));
  return reply ? std::optional(link(*reply)) : std::nullopt;
}

Variant CompiledKernel::compile(const protocol::KernelJob& job) {
  try {
    return link(askCompiler(protocol::JobKind::Kernel, support::encode(job),
                            abi::disabledFeatures(), code_.bitcode));
  } catch (const WorkerFailure& failure) {
    throw CompileError("can't compile kernel '" + info_.name + "': " + failure.what());
  }
}

/// With no other variant to run, a failure leads to a second try, for plainer code.
Variant CompiledKernel::compileOrFallBack(protocol::KernelJob job) {
  try {
    return compile(job);
  } catch (const CompileError& failure) {
    if (!job.mayFallBack())
      throw;
    log(failure);
    job.fallBack("see LANEWISE_LOG=1, or `lanewise explain`");
    return compile(job);
  }
}

Variant CompiledKernel::link(const protocol::Reply& reply) {
  auto code = support::decode<protocol::KernelCode>(reply.answer);
  if (!code)
    throw CompileError("can't compile kernel '" + info_.name + "': " + reply.log);
  auto library = std::make_unique<CodeLibrary>(std::move(code->object), &code_.variables);
  const auto entry = reinterpret_cast<abi::KernelEntry>(library->find(code->entryName));
  return {entry, std::move(*code), std::move(library)};
}

} // namespace lanewise::jit
