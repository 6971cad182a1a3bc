// Gets the compiler's answers, from the disk cache if it can and otherwise from a worker.
#pragma once

#include "protocol/messages.h"

namespace lanewise::jit {

/// Throws WorkerFailure if there is no reply. Several threads may ask at once.
protocol::Reply askCompiler(protocol::JobKind kind, std::string job,
                            std::vector<std::string> disabled = {});

} // namespace lanewise::jit
