#include "CL/jit/printf_buffer.h"

#include "abi/features.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

namespace lanewise::jit {
namespace {

/// Not by fwrite(), which drops the rest if the host has made a full pipe non-blocking.
void print(std::string_view text) {
  flockfile(stdout);
  std::fflush(stdout);
  pollfd output{fileno(stdout), POLLOUT, 0};
  while (!text.empty()) {
    const ssize_t written = write(output.fd, text.data(), text.size());
    if (written >= 0)
      text.remove_prefix(written);
    else if (errno == EAGAIN || errno == EINTR)
      poll(&output, 1, -1);
    else
      break;
  }
  funlockfile(stdout);
}

} // namespace

void PrintfBuffer::append(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (text_.size() + text.size() > abi::printfBufferBytes) {
    print(text_);
    text_.clear();
  }
  text_ += text;
}

void PrintfBuffer::flush() {
  const std::lock_guard lock(mutex_);
  if (!text_.empty())
    print(std::exchange(text_, {}));
}

} // namespace lanewise::jit
