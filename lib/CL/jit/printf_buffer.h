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
  /// Adds the output of one call. What would no longer fit in abi::printfBufferBytes with it is
  /// written out first.
  void append(std::string_view text);

  /// Writes the output to stdout and forgets it. Call this before the launch's event completes.
  void flush();

private:
  std::mutex mutex_;
  std::string text_;
};

} // namespace lanewise::jit
