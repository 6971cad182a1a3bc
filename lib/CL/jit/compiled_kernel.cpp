#include "CL/jit/compiled_kernel.h"

#include "CL/jit/background.h"
#include "CL/jit/compiler_client.h"
#include "CL/jit/worker_process.h"
#include "abi/launch_plan.h"
#include "support/settings.h"
#include "support/wire.h"

#include <cstdio>

namespace lanewise::jit {

const Variant& CompiledKernel::variantFor(const abi::Launch& launch) {
  const abi::Specialization any;
  const auto wanted = code_.optimize ? abi::specializationFor(info_.traits, launch) : any;
  if (slotCount_ == 0)
    compileFirst(wanted);
  const Slot* slot = find(wanted);
  if (slot && slot->ready)
    return slot->variant;
  if (!slot && wanted != any && slotCount_ < slots_.size())
    compileLater(wanted);
  return *newest_;
}

const CompiledKernel::Slot* CompiledKernel::find(const abi::Specialization& wanted) const {
  for (const Slot& slot : std::span(slots_).first(slotCount_))
    if (slot.specialization == wanted)
      return &slot;
  return nullptr;
}

void CompiledKernel::compileFirst(const abi::Specialization& wanted) {
  const std::lock_guard lock(mutex_);
  if (slotCount_ > 0)
    return;
  slots_[0].specialization = wanted;
  fill(slots_[0]);
  slotCount_ = 1;
}

void CompiledKernel::compileLater(const abi::Specialization& wanted) {
  const std::lock_guard lock(mutex_);
  if (find(wanted) || slotCount_ == slots_.size())
    return;
  Slot& slot = slots_[slotCount_];
  slot.specialization = wanted;
  ++slotCount_;
  // If this fails the slot stays empty, and its launches go on with another variant.
  runInBackground([this, &slot, owner = owner_] {
    if (const auto alive = owner.lock())
      fill(slot);
  });
}

void CompiledKernel::fill(Slot& slot) {
  protocol::KernelJob job{code_.bitcode, code_.optimize, info_, slot.specialization,
                          support::settings().code};
  try {
    slot.variant = generate(job);
  } catch (const CompileError& failure) {
    // Other variants have the first one to fall back on.
    if (newest_ || !job.mayFallBack())
      throw;
    if (support::settings().log)
      std::fprintf(stderr, "lanewise: %s\n", failure.what());
    job.fallBack("see LANEWISE_LOG=1, or `lanewise explain`");
    slot.variant = generate(job);
  }
  slot.ready = true;
  newest_ = &slot.variant;
}

Variant CompiledKernel::generate(const protocol::KernelJob& job) {
  const std::string context = "can't compile kernel '" + info_.name + "': ";
  protocol::Reply reply;
  try {
    reply = askCompiler(protocol::JobKind::Kernel, support::encode(job));
  } catch (const WorkerFailure& failure) {
    throw CompileError(context + failure.what());
  }
  auto code = support::decode<protocol::KernelCode>(reply.answer);
  if (!code)
    throw CompileError(context + reply.log);
  void* entry = code_.library.link(code->object, code->entryName);
  return {reinterpret_cast<abi::KernelEntry>(entry), code->info, std::move(code->entryName),
          std::move(code->summary), std::move(code->transformations)};
}

} // namespace lanewise::jit
