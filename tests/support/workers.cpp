#include "support/workers.h"

#include <sys/wait.h>

namespace lanewise::test {

namespace fs = std::filesystem;

PrivateInstallation::PrivateInstallation() {
  const fs::path library = folder_.path() / "lib/liblanewise.so";
  fs::create_directory(library.parent_path());
  fs::create_directory(worker().parent_path());
  fs::copy_file(LANEWISE_BUILD_DIR "/lib/liblanewise.so", library);
  restoreWorker();
  const fs::path vendor = folder_.write("vendors/lanewise.icd", library.string() + "\n");
  setenv("OCL_ICD_VENDORS", vendor.parent_path().c_str(), 1);
  setenv("XDG_CACHE_HOME", cache().parent_path().c_str(), 1);
}

void PrivateInstallation::replaceWorker(const std::string& script) const {
  fs::remove(worker());
  fs::permissions(folder_.write("bin/lanewise", "#!/bin/sh\n" + script), fs::perms::owner_all);
}

void PrivateInstallation::restoreWorker() const {
  fs::remove(worker());
  fs::copy_file(lanewiseCommand, worker());
}

std::vector<pid_t> PrivateInstallation::runningWorkers() const {
  std::vector<pid_t> workers;
  for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
    std::error_code gone;
    if (fs::equivalent(process.path() / "exe", worker(), gone))
      workers.push_back(std::stoi(process.path().filename()));
  }
  return workers;
}

std::vector<fs::path> PrivateInstallation::cacheEntries() const {
  std::vector<fs::path> entries;
  std::error_code absent;
  for (const fs::directory_entry& file : fs::directory_iterator(cache(), absent))
    if (file.path().filename() != "tally")
      entries.push_back(file);
  return entries;
}

pid_t startChild(const std::function<void()>& body) {
  std::fflush(nullptr);
  if (const pid_t child = fork())
    return child;
  EXPECT_NO_THROW(body());
  std::fflush(nullptr);
  _exit(testing::Test::HasFailure());
}

void finishChild(pid_t child) {
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

} // namespace lanewise::test
