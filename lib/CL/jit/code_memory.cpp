#include "CL/jit/code_memory.h"

#include "support/files.h"

#include <llvm/ExecutionEngine/JITLink/JITLink.h>
#include <llvm/Support/Memory.h>

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace lanewise::jit {
namespace {

/// What stays of an allocation once it is linked.
struct Linked {
  sys::OwningMemoryBlock pages;
  std::vector<orc::shared::WrapperFunctionCall> undoing;
};

uint64_t pagesFor(const jitlink::BasicLayout::Segment& segment) {
  return alignTo(segment.ContentSize + segment.ZeroFillSize, getpagesize());
}

/// Pages of a file may be executable where anonymous ones may not. They are the second choice,
/// since perf looks up its map of names for anonymous code only.
bool replaceByExecutableCopy(const sys::MemoryBlock& block) {
  const support::Descriptor file(memfd_create("lanewise-code", MFD_CLOEXEC));
  const size_t bytes = block.allocatedSize();
  return file && write(file.get(), block.base(), bytes) == static_cast<ssize_t>(bytes) &&
         mmap(block.base(), bytes, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file.get(), 0) !=
             MAP_FAILED;
}

Error protect(const sys::MemoryBlock& block, orc::MemProt wanted) {
  const std::error_code error =
      sys::Memory::protectMappedMemory(block, orc::toSysMemoryProtectionFlags(wanted));
  if (error &&
      ((wanted & orc::MemProt::Exec) == orc::MemProt::None || !replaceByExecutableCopy(block)))
    return createStringError("the system gives no executable memory: " + error.message());
  return Error::success();
}

} // namespace

class CodeMemory::Allocation final : public InFlightAlloc {
public:
  Allocation(jitlink::BasicLayout layout, sys::OwningMemoryBlock pages)
      : layout_(std::move(layout)), pages_(std::move(pages)) {}

  void abandon(OnAbandonedFunction done) override { done(Error::success()); }

  void finalize(OnFinalizedFunction done) override {
    for (const auto& [group, segment] : layout_.segments())
      if (Error error = protect({segment.WorkingMem, pagesFor(segment)}, group.getMemProt()))
        return done(std::move(error));
    auto undoing = orc::shared::runFinalizeActions(layout_.graphAllocActions());
    if (!undoing)
      return done(undoing.takeError());
    done(FinalizedAlloc(
        orc::ExecutorAddr::fromPtr(new Linked{std::move(pages_), std::move(*undoing)})));
  }

private:
  jitlink::BasicLayout layout_;
  sys::OwningMemoryBlock pages_;
};

void CodeMemory::allocate(const jitlink::JITLinkDylib*, jitlink::LinkGraph& graph,
                          OnAllocatedFunction done) {
  jitlink::BasicLayout layout(graph);
  auto sizes = layout.getContiguousPageBasedLayoutSizes(getpagesize());
  if (!sizes)
    return done(sizes.takeError());
  std::error_code failure;
  sys::OwningMemoryBlock pages(sys::Memory::allocateMappedMemory(
      sizes->total(), nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE, failure));
  if (failure)
    return done(errorCodeToError(failure));
  char* next = static_cast<char*>(pages.base());
  for (auto& [group, segment] : layout.segments()) {
    segment.WorkingMem = next;
    segment.Addr = orc::ExecutorAddr::fromPtr(next);
    next += pagesFor(segment);
  }
  if (Error error = layout.apply())
    return done(std::move(error));
  done(std::make_unique<Allocation>(std::move(layout), std::move(pages)));
}

void CodeMemory::deallocate(std::vector<FinalizedAlloc> allocations, OnDeallocatedFunction done) {
  Error errors = Error::success();
  for (FinalizedAlloc& allocation : reverse(allocations)) {
    const std::unique_ptr<Linked> linked(allocation.release().toPtr<Linked*>());
    errors = joinErrors(std::move(errors), orc::shared::runDeallocActions(linked->undoing));
  }
  done(std::move(errors));
}

} // namespace lanewise::jit
