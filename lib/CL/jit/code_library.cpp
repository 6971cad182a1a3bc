#include "CL/jit/code_library.h"

#include "CL/jit/code_memory.h"
#include "CL/jit/perf_map.h"
#include "CL/jit/process_state.h"
#include "CL/jit/program.h"
#include "CL/jit/runtime_symbols.h"
#include "support/settings.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/Debugging/ELFDebugObjectPlugin.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

using namespace llvm;

namespace lanewise::jit {
namespace {

class PerfMapPlugin final : public orc::ObjectLinkingLayer::Plugin {
  void modifyPassConfig(orc::MaterializationResponsibility&, jitlink::LinkGraph&,
                        jitlink::PassConfiguration& passes) override {
    passes.PostFixupPasses.emplace_back([](jitlink::LinkGraph& graph) {
      for (const jitlink::Symbol* symbol : graph.defined_symbols())
        if (symbol->hasName() && symbol->isCallable())
          addToPerfMap(symbol->getAddress().getValue(), symbol->getSize(), *symbol->getName());
      return Error::success();
    });
  }
  Error notifyFailed(orc::MaterializationResponsibility&) override { return Error::success(); }
  Error notifyRemovingResources(orc::JITDylib&, orc::ResourceKey) override {
    return Error::success();
  }
  void notifyTransferringResources(orc::JITDylib&, orc::ResourceKey, orc::ResourceKey) override {}
};

/// All of ORC's work happens on the calling thread, under the mutex.
struct Session {
  Session() {
    execution.setErrorReporter(
        [this](Error error) { errors += toString(std::move(error)) + "\n"; });
    orc::SymbolMap symbols;
    for (const RuntimeSymbol& symbol : runtimeSymbols())
      symbols[execution.intern(symbol.name)] = {orc::ExecutorAddr::fromPtr(symbol.address),
                                                JITSymbolFlags::Exported |
                                                    JITSymbolFlags::Callable};
    cantFail(runtime.define(orc::absoluteSymbols(std::move(symbols))));
    if (support::settings().perfMap)
      linker.addPlugin(std::make_shared<PerfMapPlugin>());
  }

  /// From now on, gdb hears of each object that has debug information.
  void tellDebuggers() {
    if (std::exchange(tellsDebuggers, true))
      return;
    Error error = Error::success();
    auto plugin =
        std::make_shared<orc::ELFDebugObjectPlugin>(execution, /*RequireDebugSections=*/true,
                                                    /*AutoRegisterCode=*/true, error);
    if (!errorToBool(std::move(error)))
      linker.addPlugin(std::move(plugin));
  }

  void afterFork() {}

  Error add(orc::ResourceTrackerSP owner, std::string_view object) {
    if (StringRef(object).contains(".debug_line"))
      tellDebuggers();
    return linker.add(std::move(owner), MemoryBuffer::getMemBufferCopy(object));
  }

  [[noreturn]] void fail(Error error) {
    throw CompileError("can't link the kernel: " + std::exchange(errors, {}) +
                       toString(std::move(error)));
  }

  std::mutex mutex;
  orc::ExecutionSession execution{cantFail(orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>(), std::make_unique<CodeMemory>()))};
  orc::ObjectLinkingLayer linker{execution};
  orc::JITDylib& runtime = execution.createBareJITDylib("runtime");
  /// What ORC has reported on the side, which is where it names a missing symbol.
  std::string errors;
  bool tellsDebuggers = false;
  uint64_t librariesMade = 0;
};

} // namespace

CodeLibrary::~CodeLibrary() {
  if (!library_)
    return;
  auto& session = processState<Session>();
  const std::lock_guard lock(session.mutex);
  consumeError(session.execution.removeJITDylib(*library_));
  session.execution.getSymbolStringPool()->clearDeadEntries();
}

void* CodeLibrary::link(std::string_view object, const std::string& symbol) {
  auto& session = processState<Session>();
  const std::lock_guard lock(session.mutex);
  if (!library_) {
    library_ = &session.execution.createBareJITDylib(std::to_string(++session.librariesMade));
    library_->addToLinkOrder(session.runtime);
  }
  if (!dataObject_.empty()) {
    if (Error error = session.add(library_->getDefaultResourceTracker(), dataObject_))
      session.fail(std::move(error));
    std::string().swap(dataObject_);
  }

  const orc::ResourceTrackerSP owner = library_->createResourceTracker();
  if (Error error = session.add(owner, object))
    session.fail(std::move(error));
  auto address = session.execution.lookup(
      orc::makeJITDylibSearchOrder(library_, orc::JITDylibLookupFlags::MatchAllSymbols),
      session.execution.intern(symbol));
  if (!address) {
    consumeError(owner->remove());
    session.fail(address.takeError());
  }
  return address->getAddress().toPtr<void*>();
}

} // namespace lanewise::jit
