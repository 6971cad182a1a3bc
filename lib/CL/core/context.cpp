#include "CL/core/context.h"

#include <thread>

namespace lanewise::core {

exec::Allocation Context::allocate(size_t size, size_t alignment) {
  for (bool lastTry = false;;) {
    try {
      return exec::Allocation(size, alignment);
    } catch (const std::bad_alloc&) {
      if (lastTry)
        throw;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    const std::lock_guard lock(schedule);
    lastTry = activeCommands == 0;
  }
}

} // namespace lanewise::core
