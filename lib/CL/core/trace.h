// The timeline that LANEWISE_TRACE asks for, in the Trace Event format that Perfetto opens.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::core {

/// A command type in words, such as "read buffer".
std::string_view commandName(cl_command_type type);

namespace trace {

bool enabled();

/// A key and a value that a viewer shows beside a span.
using Detail = std::pair<std::string_view, std::string>;

/// Adds a span to the calling thread's track, if tracing is on. Times are from exec::now().
void record(const char* category, std::string_view name, uint64_t begin, uint64_t end,
            std::span<const Detail> details = {}) noexcept;

/// Adds a detail to the command that is running on this thread.
void annotate(std::string_view key, std::string value);
/// What has been added since the last call.
std::vector<Detail> takeAnnotations();

/// Records its own lifetime, if that is at least `shortest` nanoseconds.
class Span {
public:
  Span(const char* category, std::string_view name, uint64_t shortest = 0);
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span();

private:
  const char* category_;
  std::string_view name_;
  uint64_t shortest_;
  uint64_t begin_;
};

} // namespace trace
} // namespace lanewise::core
