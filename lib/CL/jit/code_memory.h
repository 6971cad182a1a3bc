// The memory that linked kernels live in.
#pragma once

#include <llvm/ExecutionEngine/JITLink/JITLinkMemoryManager.h>

namespace lanewise::jit {

/// Unlike LLVM's own, this also works in a process that may not make memory executable once it has
/// been writable, such as a systemd service with MemoryDenyWriteExecute.
class CodeMemory final : public llvm::jitlink::JITLinkMemoryManager {
public:
  void allocate(const llvm::jitlink::JITLinkDylib* library, llvm::jitlink::LinkGraph& graph,
                OnAllocatedFunction done) override;
  void deallocate(std::vector<FinalizedAlloc> allocations, OnDeallocatedFunction done) override;

private:
  class Allocation;
};

} // namespace lanewise::jit
