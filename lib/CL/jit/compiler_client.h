// The driver's way to the compiler, and to the cache in front of it.
#pragma once

#include "CL/jit/worker_process.h"
#include "abi/features.h"
#include "protocol/messages.h"

#include <optional>

namespace lanewise::jit {

/// Answers from the cache, or else from a worker. Throws WorkerFailure.
protocol::Reply askCompiler(protocol::JobKind kind, std::string job,
                            std::vector<std::string> disabled = abi::disabledFeatures(),
                            std::string_view attachment = {}, Priority priority = Priority::Normal);

std::optional<protocol::Reply>
askCache(protocol::JobKind kind, std::string job,
         std::vector<std::string> disabled = abi::disabledFeatures());
/// Keeps `reply` as the answer to a job that no worker has been given.
void tellCache(protocol::JobKind kind, std::string job, std::vector<std::string> disabled,
               const protocol::Reply& reply);

/// What the driver itself has found out about a subject, or an empty string.
std::string loadNote(std::string subject);
void storeNote(std::string subject, std::string_view note);

} // namespace lanewise::jit
