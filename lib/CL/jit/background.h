// Work that no caller waits for.
#pragma once

#include <functional>

namespace lanewise::jit {

/// Runs tasks in order, on a thread that exists only while there are some. A task may never run:
/// not if the process exits first, nor in the child of a fork. What it throws is dropped.
void runInBackground(std::function<void()> task);

} // namespace lanewise::jit
