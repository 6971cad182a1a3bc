#include "CL/jit/compiler_client.h"

#include "CL/jit/process_state.h"
#include "CL/jit/program.h"
#include "CL/jit/worker_process.h"
#include "abi/disk_cache.h"
#include "abi/settings.h"
#include "abi/wire.h"
#include "config.h"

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
  abi::Reply exchange(const abi::Request& request) {
    const auto worker = take();
    try {
      auto reply = abi::decode<abi::Reply>(worker->exchange(abi::encode(request)));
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
    std::vector<std::string> parts{LANEWISE_VERSION, workerPath(), abi::fileStamp(workerPath()),
                                   llvm::sys::getHostCPUName().str()};
    for (const auto& [name, present] : features)
      if (present)
        parts.push_back(name);
    identity = abi::encode(parts);
  }

  void afterFork() {}

  std::mutex mutex;
  std::string identity;
  std::string cacheDirectory = abi::DiskCache::defaultDirectory();
};

std::string cacheKey(const Installation& installation, const abi::Request& request) {
  llvm::BLAKE3 hash;
  hash.update(installation.identity);
  hash.update(abi::encode(request));
  return llvm::toHex(hash.final<abi::DiskCache::keyBytes>(), /*LowerCase=*/true);
}

bool isUnchanged(const abi::Dependency& dependency) {
  std::error_code ignored;
  switch (dependency.kind) {
  case abi::Dependency::Kind::Absent:
    return !std::filesystem::exists(dependency.path, ignored);
  case abi::Dependency::Kind::Directory:
    return std::filesystem::is_directory(dependency.path, ignored);
  case abi::Dependency::Kind::Contents:
    return abi::readFile(dependency.path) == dependency.state;
  case abi::Dependency::Kind::Stamp:
    return abi::fileStamp(dependency.path) == dependency.state;
  }
  return false;
}

} // namespace

abi::Reply askCompiler(abi::JobKind kind, std::string job, std::vector<std::string> disabled) {
  const Installation& installation = processState<Installation>();
  abi::Request request{kind, std::move(job), abi::settings().cpu, std::move(disabled)};
  const abi::DiskCache cache(installation.cacheDirectory, abi::settings().cacheBytes);
  // The directory is no part of the key: it matters only through the dependencies.
  const std::string key = cacheKey(installation, request);
  if (const auto entry = cache.load(key))
    if (auto reply = abi::decode<abi::Reply>(*entry))
      if (std::ranges::all_of(reply->dependencies, isUnchanged))
        return std::move(*reply);

  std::error_code ignored;
  request.directory = std::filesystem::current_path(ignored);
  abi::Reply reply = processState<WorkerPool>().exchange(request);
  if (reply.status == abi::BuildStatus::Success && reply.repeatable)
    cache.store(key, abi::encode(reply));
  return reply;
}

void unloadCompiler() {
  processState<WorkerPool>().endIdle();
}

} // namespace lanewise::jit
