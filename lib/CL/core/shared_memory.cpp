#include "CL/core/shared_memory.h"

namespace lanewise::core {

void* SharedMemory::add(exec::Allocation memory, Traits traits) {
  Entry entry{std::move(memory), std::move(traits)};
  void* const base = entry.memory.data();
  const std::lock_guard lock(mutex_);
  entries_.emplace(base, std::move(entry));
  return base;
}

exec::Allocation SharedMemory::take(void* base) {
  const std::lock_guard lock(mutex_);
  const auto node = entries_.extract(base);
  return node.empty() ? exec::Allocation() : std::move(node.mapped().memory);
}

std::optional<SharedMemory::Block> SharedMemory::find(const void* address) const {
  const std::lock_guard lock(mutex_);
  auto found = entries_.upper_bound(address);
  if (found == entries_.begin())
    return std::nullopt;
  const auto& [memory, traits] = (--found)->second;
  if (!std::less<const void*>()(address, memory.data() + memory.size()))
    return std::nullopt;
  return Block{memory.data(), memory.size(), traits};
}

} // namespace lanewise::core
