#include "CL/jit/printf_buffer.h"

#include "abi/features.h"

#include <cstdio>

namespace lanewise::jit {

bool PrintfBuffer::append(std::string_view text) {
  const std::lock_guard lock(mutex_);
  const size_t room = abi::printfBufferBytes - text_.size();
  text_ += text.substr(0, room);
  return text.size() <= room;
}

bool PrintfBuffer::isFull() {
  const std::lock_guard lock(mutex_);
  return text_.size() == abi::printfBufferBytes;
}

void PrintfBuffer::flush() {
  const std::lock_guard lock(mutex_);
  if (text_.empty())
    return;
  std::fwrite(text_.data(), 1, text_.size(), stdout);
  std::fflush(stdout);
  std::string().swap(text_);
}

} // namespace lanewise::jit
