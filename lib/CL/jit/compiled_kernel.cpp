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

std::shared_ptr<const Variant> CompiledKernel::variantFor(const abi::Launch& launch) {
  const auto wanted =
      code_.optimize ? abi::specializationFor(info_.traits, launch) : abi::Specialization();
  std::unique_lock lock(mutex_);
  if (variants_.empty())
    variants_.start(wanted, compileFirst(wanted));
  VariantTable::Choice choice = variants_.choose(wanted);
  lock.unlock();
  if (choice.toCompile)
    compileLater(wanted, choice.toCompile);
  return std::move(choice.variant);
}

protocol::KernelJob CompiledKernel::jobFor(const abi::Specialization& key) const {
  return {code_.bitcode, code_.optimize, info_, key, support::settings().code};
}

/// With no other variant to run, a failure leads to a second try, for plainer code.
Variant CompiledKernel::compileFirst(const abi::Specialization& key) {
  protocol::KernelJob job = jobFor(key);
  try {
    return generate(job);
  } catch (const CompileError& failure) {
    if (!job.mayFallBack())
      throw;
    if (support::settings().log)
      std::fprintf(stderr, "lanewise: %s\n", failure.what());
    job.fallBack("see LANEWISE_LOG=1, or `lanewise explain`");
    return generate(job);
  }
}

/// After a failure, the launches that want `key` go on with the nearest variant.
void CompiledKernel::compileLater(const abi::Specialization& key,
                                  const std::shared_ptr<VariantSlot>& slot) {
  try {
    runInBackground("making variant " + abi::variantName(info_.name, key),
                    [this, key, slot, owner = owner_] {
                      try {
                        if (const auto alive = owner.lock())
                          slot->fill(generate(jobFor(key)));
                      } catch (...) {
                        slot->fail();
                        throw;
                      }
                    });
  } catch (...) {
    slot->fail();
    throw;
  }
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
  auto library = std::make_unique<CodeLibrary>(std::move(code->object), &code_.variables);
  const auto entry = reinterpret_cast<abi::KernelEntry>(library->find(code->entryName));
  return {entry,
          code->info,
          std::move(code->entryName),
          std::move(code->summary),
          std::move(code->transformations),
          std::move(library)};
}

} // namespace lanewise::jit
