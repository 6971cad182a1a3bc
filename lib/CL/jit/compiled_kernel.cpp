#include "CL/jit/compiled_kernel.h"

#include "CL/jit/background.h"
#include "CL/jit/lookahead.h"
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

/// A guess whose key is further from the launch's than this is no better than quick code.
constexpr unsigned nearEnough = 8;

/// Whether the time that kernels take decides their code.
bool isTuning() {
  return support::settings().measure && support::settings().code.form == abi::ForcedForm();
}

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

void CompiledKernel::expect() {
  if (isTuning() && code_.optimize && !isExpected_.exchange(true))
    expectKernel([this, owner = owner_](const abi::Launch& launch, unsigned threads) {
      if (const auto alive = owner.lock(); alive && !hasLaunched_)
        guess({launch, threads});
    });
}

LaunchCode CompiledKernel::codeFor(const abi::Launch& launch, unsigned threads) {
  const Demand demand{launch, threads};
  const bool isTrifle = abi::isTrifle(info_.traits, launch);
  const std::lock_guard lock(mutex_);
  LaunchCode code;
  auto findsChampion = [&](std::shared_ptr<Contest> contest) {
    code.contest = std::move(contest);
    code.variant = code.contest ? code.contest->champion() : nullptr;
    return code.variant != nullptr;
  };
  if (isTrifle && findsChampion(variants_.find({})))
    return code;
  const Key wanted = keyFor(demand);
  if (findsChampion(variants_.find(wanted)))
    return code;

  hasLaunched_ = true;
  code.lender = variants_.nearest(wanted);
  const Variant* standIn = standInFor(wanted, code.lender.get());
  if (!code.contest && !isTrifle && variants_.admits(wanted) &&
      findsChampion(open(wanted, demand, standIn)))
    return code;
  if (!code.contest && !code.lender) {
    const std::shared_ptr<Contest> any = variants_.find({});
    if (findsChampion(any ? any : open({}, demand, standIn)))
      return code;
  }

  if (!standIn && !quick_)
    quick_ = await(jobFor({}, {.quick = true}), demand);
  code.variant = standIn ? standIn : &*quick_;
  code.standsIn = true;
  return code;
}

CompiledKernel::Key CompiledKernel::keyFor(Demand demand) const {
  return code_.optimize ? abi::specializationFor(info_.traits, demand.launch, demand.threads)
                        : Key();
}

/// Compiles what the first launch would wait for, if it were like another kernel's.
void CompiledKernel::guess(Demand demand) {
  abi::Launch launch = demand.launch;
  launch.separateBuffers = 1;
  const bool isQuick = expectedEffort() > patience;
  if (!isQuick && !abi::isTrifle(info_.traits, launch))
    guessedKey_ = keyFor({launch, demand.threads});
  guessed_ = compile(jobFor(guessedKey_, {.quick = isQuick}));
  hasGuess_ = true;
}

/// Null if nothing but quick code would do.
const Variant* CompiledKernel::standInFor(const Key& wanted, const Contest* lender) const {
  auto suits = [&](const Variant* variant) {
    return abi::suits(variant->code.info.assumes, wanted);
  };
  // The lender may have changed its champion since it was chosen.
  if (const Variant* champion = lender ? lender->champion() : nullptr; champion && suits(champion))
    return champion;
  const bool isNear = hasGuess_ && (expectedEffort() > patience ||
                                    abi::variantDistance(guessedKey_, wanted) <= nearEnough);
  return isNear && suits(&guessed_) ? &guessed_ : nullptr;
}

std::shared_ptr<Contest> CompiledKernel::open(const Key& key, Demand demand, bool hasStandIn) {
  const std::shared_ptr<Contest> contest =
      isTuning() && code_.optimize
          ? resume(key, demand, hasStandIn)
          : std::make_shared<Contest>(Standing(),
                                      await(jobFor(key, support::settings().code.form), demand),
                                      Contest::Staff());
  variants_.add(key, contest);
  return contest;
}

/// Takes up the key's contest where the last process left it.
std::shared_ptr<Contest> CompiledKernel::resume(const Key& key, Demand demand, bool hasStandIn) {
  Standing standing =
      support::decode<Standing>(loadNote(support::encode(jobFor(key, {})))).value_or(Standing());
  std::optional<Variant> champion;
  if (standing.hasChampion)
    champion = load(jobFor(key, standing.champion));
  if (!champion) {
    const uint64_t effort = expectedEffort();
    standing = {
        .waiting = {{.price = variants_.nearest(key) ? effort : effort / 10, .effort = effort}},
        .spent = standing.spent};
  }
  auto waits = [&](uint64_t effort) {
    // A process that ends before its order comes would leave the next to order it again, for ever.
    if (champion)
      return standing.isOrdered && effort <= patience;
    return (effort <= repayment * standing.spent && !variants_.nearest(key)) ||
           (!hasStandIn && isWorthWaiting(demand));
  };

  std::optional<Variant> next;
  abi::ForcedForm form;
  if (!standing.waiting.empty()) {
    const Entrant& entrant = standing.waiting.front();
    const protocol::KernelJob job = jobFor(key, form = entrant.form);
    next = load(job);
    const bool hasTried = next || waits(entrant.effort);
    if (!next && hasTried)
      next = champion ? tryTo([&] { return compile(job); }) : await(job, demand);
    if (!hasTried && standing.isOrdered)
      standing.paid -= std::min(entrant.price, standing.paid);
    standing.isOrdered = hasTried;
  }
  const bool delivers = standing.isOrdered;
  const auto contest =
      std::make_shared<Contest>(std::move(standing), std::move(champion), staffFor(key));
  if (delivers)
    contest->deliver(form, std::move(next));
  contest->spend(0);
  return contest;
}

/// Whether a launch that has no code should wait for tuned code, not for quick code.
bool CompiledKernel::isWorthWaiting(Demand demand) {
  const double quickRun = quickInstructionNanoseconds * abi::itemsOf(demand.launch) *
                          info_.traits.instructions / demand.threads;
  const uint64_t effort = expectedEffort();
  return !quick_ && (effort <= patience || effort <= quickRun) && waits_++ < mostWaits;
}

uint64_t CompiledKernel::expectedEffort() const {
  return leastEffort + effortPerInstruction * info_.traits.instructions;
}

Contest::Staff CompiledKernel::staffFor(const Key& key) {
  auto order = [this, key](Contest& contest, const abi::ForcedForm& form, bool isEarned) {
    auto task = [this, key, form, isEarned, owner = owner_, weak = contest.weak_from_this()] {
      // Even at the lowest priority, a worker slows the kernels down where every CPU runs one.
      while (!isEarned && !findsIdleCpu())
        if (weak.expired())
          return;
      const auto alive = owner.lock();
      const auto target = alive ? weak.lock() : nullptr;
      if (!target || !target->awaits(form))
        return;
      const Priority earned = target->champion() ? Priority::Low : Priority::Normal;
      try {
        target->deliver(form, compile(jobFor(key, form), isEarned ? earned : Priority::Idle));
      } catch (const CompileError&) {
        target->deliver(form, std::nullopt);
        throw;
      }
    };
    runInBackground(isEarned ? Line::Earned : Line::Idle,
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

Variant CompiledKernel::compile(const protocol::KernelJob& job, Priority priority) {
  try {
    return link(askCompiler(protocol::JobKind::Kernel, support::encode(job),
                            abi::disabledFeatures(), code_.bitcode, priority));
  } catch (const WorkerFailure& failure) {
    throw CompileError("can't compile kernel '" + info_.name + "': " + failure.what());
  }
}

/// For a launch that has no other variant to run. A failure leads to a second try, for plainer
/// code.
Variant CompiledKernel::await(protocol::KernelJob job, Demand demand) {
  if (std::optional<Variant> cached = load(job))
    return std::move(*cached);
  const Lookahead lookahead(demand.launch, demand.threads);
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
