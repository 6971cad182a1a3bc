#include "CL/exec/load.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <string_view>

namespace lanewise::exec {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds countInterval = 2ms;
/// The average looks back about this far.
constexpr Nanoseconds averagingTime = 100ms;

} // namespace

unsigned runnableThreads(const char* file) noexcept {
  const int descriptor = open(file, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return 0;
  char buffer[128];
  const ssize_t size = read(descriptor, buffer, sizeof buffer);
  close(descriptor);
  // It is the 3 in "0.52 0.58 0.59 3/131 28426".
  std::string_view text(buffer, std::max<ssize_t>(size, 0));
  text = text.substr(0, text.find('/'));
  unsigned count = 0;
  std::from_chars(buffer + (text.rfind(' ') + 1), buffer + text.size(), count);
  return count;
}

bool Load::wantsCount(Nanoseconds time) {
  const Nanoseconds age = time - lastCount_;
  if (age < countInterval)
    return false;
  lastCount_ = time;
  weight_ = double(age.count()) / double((age + averagingTime).count());
  return true;
}

void Load::note(unsigned runnable, unsigned ours) {
  others_ += weight_ * (runnable - std::min(ours, runnable) - others_);
}

} // namespace lanewise::exec
