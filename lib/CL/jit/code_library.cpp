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

  Error add(orc::JITDylib& library, std::string_view object) {
    if (StringRef(object).contains(".debug_line"))
      tellDebuggers();
    return linker.add(library, MemoryBuffer::getMemBufferCopy(object));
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

/// The caller holds the session's mutex.
orc::JITDylib& CodeLibrary::open() {
  auto& session = processState<Session>();
  if (!library_) {
    library_ = &session.execution.createBareJITDylib(std::to_string(++session.librariesMade));
    if (parent_)
      library_->addToLinkOrder(parent_->open(), orc::JITDylibLookupFlags::MatchAllSymbols);
    library_->addToLinkOrder(session.runtime);
  }
  if (!object_.empty()) {
    if (Error error = session.add(*library_, object_))
      session.fail(std::move(error));
    std::string().swap(object_);
  }
  return *library_;
}

void* CodeLibrary::find(const std::string& symbol) {
  auto& session = processState<Session>();
  const std::lock_guard lock(session.mutex);
  auto address = session.execution.lookup(
      orc::makeJITDylibSearchOrder(&open(), orc::JITDylibLookupFlags::MatchAllSymbols),
      session.execution.intern(symbol));
  if (!address)
    session.fail(address.takeError());
  return address->getAddress().toPtr<void*>();
}

} // namespace lanewise::jit
