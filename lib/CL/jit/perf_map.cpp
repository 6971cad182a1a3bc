#include "CL/jit/perf_map.h"

#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>

namespace lanewise::jit {

void addToPerfMap(uint64_t address, uint64_t bytes, std::string_view name) {
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  const support::Descriptor file(open(
      path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || status.st_uid != geteuid() ||
      status.st_nlink != 1)
    return;
  const std::string line(name.substr(0, name.find('\n')));
  dprintf(file.get(), "%" PRIx64 " %" PRIx64 " %s\n", address, bytes, line.c_str());
}

} // namespace lanewise::jit
