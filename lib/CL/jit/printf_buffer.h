// Where a kernel's printf calls go.
#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace lanewise::jit {

/// Collects the output of one launch, from any number of threads. Launch::host points to one if
/// KernelInfo::usesPrintf.
class PrintfBuffer {
public:
  /// Keeps as much of `text` as fits in abi::printfBufferBytes. Returns whether all of it did.
  bool append(std::string_view text);
  bool isFull();

  /// Writes the output to stdout and forgets it. Call this before the launch's event completes.
  void flush();

private:
  std::mutex mutex_;
  std::string text_;
};

} // namespace lanewise::jit
