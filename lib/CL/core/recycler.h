#pragma once

#include "CL/exec/cpu.h"
#include "CL/exec/sync.h"

#include <mutex>
#include <new>
#include <utility>

namespace lanewise::core {

/// Memory for objects that one thread makes and another destroys, in quick succession. With malloc,
/// the two would put each other to sleep on its lock. Here they meet once for each batch of blocks.
template <size_t blockBytes>
class Recycler {
public:
  static void* allocate() {
    Recycler& self = exec::perProcess<Recycler>();
    const std::lock_guard lock(self.spare_.mutex);
    if (!self.spare_.first) {
      const std::lock_guard returnedLock(self.returned_.mutex);
      self.spare_.first = std::exchange(self.returned_.first, nullptr);
    }
    Block* const block = self.spare_.first;
    if (!block)
      return ::operator new(blockBytes);
    self.spare_.first = block->next;
    return block;
  }

  /// `memory` must be from allocate().
  static void free(void* memory) noexcept {
    List& list = exec::perProcess<Recycler>().returned_;
    std::unique_lock lock(list.mutex);
    if (const size_t length = list.first ? list.first->length : 0; length < longestList) {
      list.first = new (memory) Block{list.first, length + 1};
      return;
    }
    lock.unlock();
    ::operator delete(memory);
  }

private:
  static constexpr size_t longestList = 128;

  struct Block {
    Block* next;
    size_t length;
  };
  struct alignas(exec::cacheLineBytes) List {
    exec::Mutex mutex;
    Block* first = nullptr;
  };

  List spare_;
  List returned_;
};

} // namespace lanewise::core
