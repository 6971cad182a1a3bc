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
  explicit WorkerPool(Priority priority) : priority_(priority) {}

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
      idle_.emplace_front(priority_);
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

  Priority priority_;
  Workers idle_;
  Workers busy_;
  std::condition_variable vacancy_;
};

/// A worker that has given up its priority can't get it back.
template <Priority priority>
struct PoolOf : WorkerPool {
  PoolOf() : WorkerPool(priority) {}
};

WorkerPool& poolOf(Priority priority) {
  if (priority == Priority::Normal)
    return processState<PoolOf<Priority::Normal>>();
  if (priority == Priority::Low)
    return processState<PoolOf<Priority::Low>>();
  return processState<PoolOf<Priority::Idle>>();
}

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

/// The disk cache, as this installation sees it.
class Cache {
public:
  std::optional<std::string> load(std::string_view subject) const {
    return files_.load(keyOf(subject));
  }
  void store(std::string_view subject, std::string_view bytes) const {
    files_.store(keyOf(subject), bytes);
  }

private:
  std::string keyOf(std::string_view subject) const {
    llvm::BLAKE3 hash;
    hash.update(installation_.identity);
    hash.update(subject);
    return llvm::toHex(hash.final<support::DiskCache::keyBytes>(), /*LowerCase=*/true);
  }

  const Installation& installation_ = processState<Installation>();
  support::DiskCache files_{installation_.cacheDirectory, support::settings().cacheBytes};
};

/// Without what is no part of the cache's key. The directory matters only through the dependencies.
protocol::Request requestFor(protocol::JobKind kind, std::string job,
                             std::vector<std::string> disabled) {
  return {kind, std::move(job), support::settings().cpu, std::move(disabled)};
}

std::string subjectOfNote(std::string subject) {
  return "note" + support::encode(requestFor(protocol::JobKind::Kernel, std::move(subject),
                                             abi::disabledFeatures()));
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

std::optional<protocol::Reply> loadReply(const Cache& cache, std::string_view request) {
  auto reply = support::decode<protocol::Reply>(cache.load(request).value_or(""));
  return reply && std::ranges::all_of(reply->dependencies, isUnchanged) ? std::move(reply)
                                                                        : std::nullopt;
}

} // namespace

std::optional<protocol::Reply> askCache(protocol::JobKind kind, std::string job,
                                        std::vector<std::string> disabled) {
  return loadReply(Cache(), support::encode(requestFor(kind, std::move(job), std::move(disabled))));
}

void tellCache(protocol::JobKind kind, std::string job, std::vector<std::string> disabled,
               const protocol::Reply& reply) {
  Cache().store(support::encode(requestFor(kind, std::move(job), std::move(disabled))),
                support::encode(reply));
}

protocol::Reply askCompiler(protocol::JobKind kind, std::string job,
                            std::vector<std::string> disabled, std::string_view attachment,
                            Priority priority) {
  protocol::Request request = requestFor(kind, std::move(job), std::move(disabled));
  const std::string subject = support::encode(request);
  const Cache cache;
  if (auto reply = loadReply(cache, subject))
    return std::move(*reply);

  std::error_code ignored;
  request.directory = std::filesystem::current_path(ignored);
  request.attachment = attachment;
  protocol::Reply reply = poolOf(priority).exchange(request);
  if (reply.status == abi::BuildStatus::Success && reply.repeatable)
    cache.store(subject, support::encode(reply));
  return reply;
}

std::string loadNote(std::string subject) {
  return Cache().load(subjectOfNote(std::move(subject))).value_or("");
}

void storeNote(std::string subject, std::string_view note) {
  Cache().store(subjectOfNote(std::move(subject)), note);
}

void unloadCompiler() {
  for (const Priority priority : {Priority::Normal, Priority::Low, Priority::Idle})
    poolOf(priority).endIdle();
}

} // namespace lanewise::jit
