// The sub-commands of `lanewise`. Each takes the words after its name and returns the exit status.
#pragma once

#include <span>
#include <string>

namespace lanewise::tools {

using Arguments = std::span<const std::string>;

inline constexpr int exitSuccess = 0;
inline constexpr int exitFailure = 1;
inline constexpr int exitUsage = 2;

int runInfo(Arguments arguments);
int runCache(Arguments arguments);
int runCompile(Arguments arguments);
int runExplain(Arguments arguments);
/// Serves the driver, as protocol::workerCommand describes.
int runWorker(Arguments arguments);

/// These print the message on stderr, and return exitFailure and exitUsage.
int reportFailure(const std::string& message);
int reportUsage(const std::string& message);

/// Bounds this process's memory, and makes a crash or a lack of memory end it with a message and
/// exitFailure.
void guardProcess(uint64_t memoryBytes);

/// Ends the process with `message` if it computes for more than `seconds` while this lives.
class ComputeLimit {
public:
  ComputeLimit(uint64_t seconds, const char* message);
  ComputeLimit(const ComputeLimit&) = delete;
  ~ComputeLimit();
};

} // namespace lanewise::tools
