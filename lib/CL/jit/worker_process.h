// The process that holds the compiler.
#pragma once

#include "support/files.h"

#include <sys/types.h>

#include <stdexcept>

namespace lanewise::jit {

/// The worker could not answer. what() tells the user why.
struct WorkerFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A worker that had answered before ended without reading the request, or the host has closed our
/// end of its socket. Another may take the request.
struct WorkerGone : WorkerFailure {
  WorkerGone() : WorkerFailure("the compiler ended while it was idle") {}
};

/// The `lanewise` executable, found relative to this library's file.
const std::string& workerPath();

enum class Priority : uint8_t {
  Normal,
  /// On a CPU that runs a kernel, the worker gets about a tenth of the time.
  Low,
  /// It gets next to none, and gives way at once to a thread that wakes.
  Idle
};

/// A running worker. It is not a child of the host, which so never sees it in wait() or SIGCHLD. It
/// ends by itself when this object, or the host, does.
class WorkerProcess {
public:
  /// Throws WorkerFailure.
  explicit WorkerProcess(Priority priority);

  /// Sends a request and waits for the reply. After a WorkerFailure this object is of no use.
  std::string exchange(std::string_view request);

private:
  bool isAlive() const;

  support::Descriptor socket_;
  /// A file in memory that takes what the worker prints.
  support::Descriptor output_;
  pid_t id_ = 0;
  bool hasAnswered_ = false;
};

} // namespace lanewise::jit
