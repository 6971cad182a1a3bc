#include "support/disk_cache.h"

#include "support/wire.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <system_error>

namespace lanewise::support {
namespace {

constexpr uint64_t blockBytes = 4096;

/// This file has one byte for each block that the entries take. Appending to it is atomic, so
/// processes can keep the total without a lock or a scan.
constexpr const char* tallyName = "tally";

/// A hit renews an entry's time only if that is older than this, which saves most writes.
constexpr time_t renewalSeconds = 600;

struct Entry {
  std::string name;
  uint64_t blocks;
  std::pair<time_t, long> lastUse;
};

uint64_t blocksFor(uint64_t bytes) {
  return (bytes + blockBytes - 1) / blockBytes;
}

bool isPrivate(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

Descriptor openIn(const Descriptor& directory, const std::string& name, int flags) {
  return Descriptor(
      openat(directory.get(), name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
}

Descriptor openDirectory(const std::string& path) {
  auto attempt = [&] { return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)); };
  if (Descriptor existing = attempt())
    return existing;
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    if (mkdir(path.substr(0, end).c_str(), 0700) != 0 && errno != EEXIST)
      return Descriptor();
  }
  return attempt();
}

/// Includes the files that writers are filling, or left behind when they died.
std::vector<Entry> listEntries(const Descriptor& directory) {
  std::vector<Entry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(
      fdopendir(openat(directory.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)), closedir);
  while (const dirent* item = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = item->d_name;
    struct stat status{};
    if (name.size() >= 2 * DiskCache::keyBytes &&
        name.find_first_not_of("0123456789abcdef-") == std::string_view::npos &&
        fstatat(directory.get(), item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
      entries.push_back({std::string(name),
                         blocksFor(status.st_size),
                         {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
  }
  return entries;
}

/// Writing past the process's file size limit would raise SIGXFSZ.
bool mayWrite(uint64_t fileBytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && fileBytes <= limit.rlim_cur;
}

bool writeAll(const Descriptor& file, std::string_view bytes) {
  return TEMP_FAILURE_RETRY(write(file.get(), bytes.data(), bytes.size())) == ssize_t(bytes.size());
}

} // namespace

std::string DiskCache::defaultDirectory() {
  for (const auto& [variable, rest] :
       {std::pair{"XDG_CACHE_HOME", "/lanewise"}, {"HOME", "/.cache/lanewise"}})
    if (const char* base = secure_getenv(variable); base && base[0] == '/')
      return std::string(base) + rest;
  return {};
}

DiskCache::DiskCache(const std::string& directory, uint64_t limitBytes) : limitBytes_(limitBytes) {
  if (limitBytes == 0 || directory.empty()) {
    problem_ =
        limitBytes == 0 ? "LANEWISE_CACHE_MB is 0" : "neither XDG_CACHE_HOME nor HOME is set";
    return;
  }
  Descriptor opened = openDirectory(directory);
  struct stat status{};
  if (!opened || fstat(opened.get(), &status) != 0)
    problem_ = std::generic_category().message(errno);
  else if (!isPrivate(status))
    problem_ = "other users can write to it";
  else
    directory_ = std::move(opened);
}

std::optional<std::string> DiskCache::load(const std::string& key) const {
  const Descriptor file = openIn(directory_, key, O_RDONLY);
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !isPrivate(status) ||
      uint64_t(status.st_size) > limitBytes_)
    return std::nullopt;
  const auto bytes = readFile(file);
  const auto payload = bytes ? unseal(key, *bytes) : std::nullopt;
  if (!payload)
    return std::nullopt;
  if (status.st_mtime < time(nullptr) - renewalSeconds)
    futimens(file.get(), nullptr);
  return std::string(*payload);
}

void DiskCache::store(const std::string& key, std::string_view payload) const {
  if (!directory_ || payload.size() > limitBytes_ / 2)
    return;
  const std::string bytes = seal(key, payload);
  const uint64_t blocks = blocksFor(bytes.size());
  uint64_t unique = 0;
  if (!mayWrite(std::max(bytes.size(), 2 * blocksFor(limitBytes_))) ||
      getrandom(&unique, sizeof unique, 0) != sizeof unique)
    return;

  const std::string draft = key + "-" + std::to_string(unique);
  const Descriptor file = openIn(directory_, draft, O_WRONLY | O_CREAT | O_EXCL);
  const Descriptor tally = openIn(directory_, tallyName, O_WRONLY | O_CREAT | O_APPEND);
  if (!writeAll(tally, std::string(blocks, '.')) || !writeAll(file, bytes) ||
      renameat(directory_.get(), draft.c_str(), directory_.get(), key.c_str()) != 0)
    unlinkat(directory_.get(), draft.c_str(), 0);
  if (lseek(tally.get(), 0, SEEK_END) > off_t(limitBytes_ / blockBytes))
    trim(limitBytes_ / 4 * 3);
}

DiskCache::Usage DiskCache::usage() const {
  Usage usage;
  for (const Entry& entry : listEntries(directory_)) {
    ++usage.entries;
    usage.bytes += entry.blocks * blockBytes;
  }
  return usage;
}

void DiskCache::trim(uint64_t bytes) const {
  // Restarting the tally first means that an entry written meanwhile counts twice, never not at
  // all.
  const Descriptor tally = openIn(directory_, tallyName, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
  std::vector<Entry> entries = listEntries(directory_);
  std::ranges::sort(entries, std::greater{}, &Entry::lastUse);
  uint64_t kept = 0;
  for (const Entry& entry : entries) {
    if (bytes > 0 && (kept + entry.blocks) * blockBytes <= bytes)
      kept += entry.blocks;
    else
      unlinkat(directory_.get(), entry.name.c_str(), 0);
  }
  writeAll(tally, std::string(kept, '.'));
}

} // namespace lanewise::support
