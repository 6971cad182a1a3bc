// Work that no caller waits for.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace lanewise::jit {

/// Tasks wait only for those of their own line.
enum class Line : uint8_t { Earned, Idle, Guesses, Notes };

/// Runs tasks in order, on a thread that exists only while there are some. A task may never run:
/// not if the process exits first, nor in the child of a fork. If it throws, LANEWISE_LOG
/// reports that its `purpose` failed, and why. If no thread can be started, that is reported too,
/// and the task waits for the next call to start one.
void runInBackground(Line line, std::string purpose, std::function<void()> task);

/// Sleeps for a moment, and says whether this process left one of its CPUs alone meanwhile.
bool findsIdleCpu();

} // namespace lanewise::jit
