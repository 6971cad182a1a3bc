// For tests that watch the compiler's processes and its cache.
#pragma once

#include "support/programs.h"

#include <sys/types.h>

namespace lanewise::test {

/// Gives this process an empty cache and its own copy of the driver and the worker, so that a test
/// can damage them and tell its workers from others. Make it before the first OpenCL call.
class PrivateInstallation {
public:
  PrivateInstallation();

  const TemporaryFolder& folder() const { return folder_; }
  std::filesystem::path worker() const { return folder_.path() / "bin/lanewise"; }
  std::filesystem::path cache() const { return folder_.path() / "cache/lanewise"; }

  /// Puts a shell script in the worker's place.
  void replaceWorker(const std::string& script) const;
  void restoreWorker() const;
  std::vector<pid_t> runningWorkers() const;
  std::vector<std::filesystem::path> cacheEntries() const;

private:
  TemporaryFolder folder_;
};

/// Runs `body` in a child of this process, and expects none of its assertions to fail.
pid_t startChild(const std::function<void()>& body);
void finishChild(pid_t child);

inline void inChild(const std::function<void()>& body) {
  finishChild(startChild(body));
}

} // namespace lanewise::test
