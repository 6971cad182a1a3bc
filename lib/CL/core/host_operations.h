// The operations that run no compiled kernel.
#pragma once

#include "CL/core/memory.h"
#include "CL/core/operation.h"

#include <functional>

namespace lanewise::core {

/// Only takes a place in the order, and keeps `held` alive until then. Maps and migrations are
/// markers too, since all memory is the host's.
template <typename Held = Ref<Memory>>
class Marker final : public Operation {
public:
  explicit Marker(Held held = {}) : held_(std::move(held)) {}

  void run(exec::Runner&) const override {}
  Footprint footprint() const override { return {}; }

private:
  Held held_;
};

/// One end of a transfer, and the object to keep alive for it, if any. In a footprint, a box
/// includes the gaps between its rows.
struct Place {
  exec::Strided box;
  Memory* owner = nullptr;
};

class Copy final : public Operation {
public:
  Copy(const Place& target, const Place& source, const exec::Extent& extent)
      : target_(target.box), source_(source.box), extent_(extent),
        held_(target.owner, source.owner) {}

  void run(exec::Runner& runner) const override;
  Footprint footprint() const override;

private:
  exec::Strided target_;
  exec::Strided source_;
  exec::Extent extent_;
  std::pair<Ref<Memory>, Ref<Memory>> held_;
};

class Fill final : public Operation {
public:
  Fill(const Place& target, const exec::Extent& extent, std::vector<std::byte> pattern)
      : target_(target.box), extent_(extent), pattern_(std::move(pattern)), held_(target.owner) {}

  void run(exec::Runner& runner) const override;
  Footprint footprint() const override;

private:
  exec::Strided target_;
  exec::Extent extent_;
  std::vector<std::byte> pattern_;
  Ref<Memory> held_;
};

/// Calls a function of the application's. Each run gives it a fresh copy of `arguments`, which it
/// may change.
class HostCall final : public Operation {
public:
  using Function = std::function<void(void* arguments)>;

  HostCall(Function function, Bytes arguments, std::vector<Ref<Memory>> buffers = {})
      : function_(std::move(function)), arguments_(arguments.begin(), arguments.end()),
        buffers_(std::move(buffers)) {}

  void run(exec::Runner& runner) const override;
  Footprint footprint() const override;

private:
  Function function_;
  std::vector<std::byte> arguments_;
  std::vector<Ref<Memory>> buffers_;
};

/// Frees the allocations that start at `pointers`, which counts as writing them.
class FreeShared final : public Operation {
public:
  FreeShared(SharedMemory& memory, std::span<void* const> pointers)
      : memory_(memory), pointers_(pointers.begin(), pointers.end()) {}

  void run(exec::Runner& runner) const override;
  Footprint footprint() const override;

private:
  SharedMemory& memory_;
  std::vector<void*> pointers_;
};

} // namespace lanewise::core
