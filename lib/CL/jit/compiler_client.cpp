#include "CL/jit/compiler_client.h"

#include "CL/jit/process_state.h"
#include "CL/jit/program.h"
#include "CL/jit/worker_process.h"
#include "config.h"
#include "support/disk_cache.h"
#include "support/settings.h"
#include "support/wire.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <list>
#include <map>

namespace lanewise::jit {
namespace {

/// Workers start only when all others are busy, so most hosts have one.
class WorkerPool {
public:
  protocol::Reply exchange(const protocol::Request& request) {
    const auto worker = take();
    try {
      auto reply = support::decode<protocol::Reply>(worker->exchange(support::encode(request)));
      if (!reply || reply->status > abi::BuildStatus::Failure)
        throw WorkerFailure("the compiler's reply is damaged");
      finish(worker, /*keep=*/true);
      return std::move(*reply);
    } catch (const WorkerGone&) {
      finish(worker, /*keep=*/false);
      return exchange(request);
    } catch (...) {
      finish(worker, /*keep=*/false);
      throw;
    }
  }

  void endIdle() {
    const std::lock_guard lock(mutex);
    idle_.clear();
  }

  /// The workers are the parent's, and must not be kept alive by the child's copies of the sockets.
  void afterFork() {
    idle_.clear();
    busy_.clear();
    std::construct_at(&vacancy_);
  }

  std::mutex mutex;

private:
  using Workers = std::list<WorkerProcess>;

  static constexpr size_t maxWorkers = 4;

  Workers::iterator take() {
    std::unique_lock lock(mutex);
    vacancy_.wait(lock, [&] { return busy_.size() < maxWorkers; });
    if (idle_.empty()) {
      // Should this throw, another thread must get the chance that this one was woken for.
      vacancy_.notify_one();
      idle_.emplace_front();
    }
    busy_.splice(busy_.begin(), idle_, idle_.begin());
    return busy_.begin();
  }

  void finish(Workers::iterator worker, bool keep) {
    const std::lock_guard lock(mutex);
    if (keep)
      idle_.splice(idle_.begin(), busy_, worker);
    else
      busy_.erase(worker);
    vacancy_.notify_one();
  }

  Workers idle_;
  Workers busy_;
  std::condition_variable vacancy_;
};

/// What every answer depends on besides its request. Machines may share a home folder.
struct Installation {
  Installation() {
    std::map<std::string, bool> features;
    for (const auto& feature : llvm::sys::getHostCPUFeatures())
      features[feature.first().str()] = feature.second;
    std::vector<std::string> parts{LANEWISE_VERSION, workerPath(), support::fileStamp(workerPath()),
                                   llvm::sys::getHostCPUName().str()};
    for (const auto& [name, present] : features)
      if (present)
        parts.push_back(name);
    identity = support::encode(parts);
  }

  void afterFork() {}

  std::mutex mutex;
  std::string identity;
  std::string cacheDirectory = support::DiskCache::defaultDirectory();
};

std::string cacheKey(const Installation& installation, const protocol::Request& request) {
  llvm::BLAKE3 hash;
  hash.update(installation.identity);
  hash.update(support::encode(request));
  return llvm::toHex(hash.final<support::DiskCache::keyBytes>(), /*LowerCase=*/true);
}

bool isUnchanged(const protocol::Dependency& dependency) {
  std::error_code ignored;
  switch (dependency.kind) {
  case protocol::Dependency::Kind::Absent:
    return !std::filesystem::exists(dependency.path, ignored);
  case protocol::Dependency::Kind::Directory:
    return std::filesystem::is_directory(dependency.path, ignored);
  case protocol::Dependency::Kind::Contents:
    return support::readFile(dependency.path) == dependency.state;
  case protocol::Dependency::Kind::Stamp:
    return support::fileStamp(dependency.path) == dependency.state;
  }
  return false;
}

} // namespace

protocol::Reply askCompiler(protocol::JobKind kind, std::string job,
                            std::vector<std::string> disabled) {
  const Installation& installation = processState<Installation>();
  protocol::Request request{kind, std::move(job), support::settings().cpu, std::move(disabled)};
  const support::DiskCache cache(installation.cacheDirectory, support::settings().cacheBytes);
  // The directory is no part of the key: it matters only through the dependencies.
  const std::string key = cacheKey(installation, request);
  if (const auto entry = cache.load(key))
    if (auto reply = support::decode<protocol::Reply>(*entry))
      if (std::ranges::all_of(reply->dependencies, isUnchanged))
        return std::move(*reply);

  std::error_code ignored;
  request.directory = std::filesystem::current_path(ignored);
  protocol::Reply reply = processState<WorkerPool>().exchange(request);
  if (reply.status == abi::BuildStatus::Success && reply.repeatable)
    cache.store(key, support::encode(reply));
  return reply;
}

void unloadCompiler() {
  processState<WorkerPool>().endIdle();
}

} // namespace lanewise::jit
