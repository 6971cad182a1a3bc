#include "CL/core/trace.h"

#include "CL/exec/sync.h"
#include "support/files.h"
#include "support/settings.h"

#include <CL/cl_ext.h>
#include <fcntl.h>

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <string>
#include <utility>

namespace lanewise::core {
namespace {

/// The file is a JSON array after every write, so a crash loses nothing. Processes that have it
/// open at the same time, such as the ranks of an MPI job, share it.
class TraceFile {
public:
  TraceFile() {
    if (!open())
      std::fprintf(stderr, "lanewise: LANEWISE_TRACE: cannot write %s: %s\n", path_.c_str(),
                   std::strerror(errno));
  }

  void append(const std::string& entry) {
    const std::string text = ",\n" + entry + "\n]\n";
    const std::lock_guard guard(mutex_);
    // The host may have closed it.
    if (!file_ && !(wasOpen_ && open()))
      return;
    lock(writingByte, F_WRLCK, F_OFD_SETLKW);
    // The entry takes the place of the closing "\n]\n".
    if (const off_t end = lseek(file_.get(), 0, SEEK_END) - 3; end > 0)
      put(std::string_view(text).substr(end == 1 ? 1 : 0), end);
    lock(writingByte, F_UNLCK, F_OFD_SETLK);
  }

private:
  static constexpr off_t writingByte = 0;
  static constexpr off_t inUseByte = 1;

  bool open() {
    file_ = support::Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)).kept();
    if (!file_)
      return false;
    lock(writingByte, F_WRLCK, F_OFD_SETLKW);
    if (!std::exchange(wasOpen_, true) && lock(inUseByte, F_WRLCK, F_OFD_SETLK) &&
        ftruncate(file_.get(), 0) == 0)
      put("[\n]\n", 0);
    lock(inUseByte, F_RDLCK, F_OFD_SETLK);
    lock(writingByte, F_UNLCK, F_OFD_SETLK);
    return true;
  }

  bool lock(off_t byte, short type, int command) const {
    struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(file_.get(), command, &range) == 0;
  }

  void put(std::string_view text, off_t offset) const {
    [[maybe_unused]] const ssize_t written = pwrite(file_.get(), text.data(), text.size(), offset);
  }

  std::error_code ignored_;
  /// Absolute, since the host may change its directory.
  std::filesystem::path path_ = std::filesystem::absolute(support::settings().trace, ignored_);
  support::Descriptor file_;
  bool wasOpen_ = false;
  exec::Mutex mutex_;
};

std::string inQuotes(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\')
      result += '\\';
    result += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
  }
  return result + '"';
}

/// Written by hand, since printf would use the locale's decimal point.
std::string microseconds(uint64_t nanoseconds) {
  return std::to_string(nanoseconds / 1000) + '.' +
         std::to_string(1000 + nanoseconds % 1000).substr(1);
}

} // namespace

std::string_view commandName(cl_command_type type) {
  // In the order of their codes, from CL_COMMAND_NDRANGE_KERNEL to CL_COMMAND_SVM_MIGRATE_MEM.
  static constexpr std::string_view names[] = {"kernel",
                                               "task",
                                               "native kernel",
                                               "read buffer",
                                               "write buffer",
                                               "copy buffer",
                                               "read image",
                                               "write image",
                                               "copy image",
                                               "copy image to buffer",
                                               "copy buffer to image",
                                               "map buffer",
                                               "map image",
                                               "unmap",
                                               "marker",
                                               "acquire",
                                               "release",
                                               "read buffer box",
                                               "write buffer box",
                                               "copy buffer box",
                                               "user event",
                                               "barrier",
                                               "migrate",
                                               "fill buffer",
                                               "fill image",
                                               "SVM free",
                                               "SVM copy",
                                               "SVM fill",
                                               "SVM map",
                                               "SVM unmap",
                                               "SVM migrate"};
  static_assert(std::size(names) == CL_COMMAND_SVM_MIGRATE_MEM - CL_COMMAND_NDRANGE_KERNEL + 1);
  static constexpr std::string_view usmNames[] = {"USM fill", "USM copy", "USM migrate",
                                                  "USM advise"};
  return type >= CL_COMMAND_MEMFILL_INTEL ? usmNames[type - CL_COMMAND_MEMFILL_INTEL]
                                          : names[type - CL_COMMAND_NDRANGE_KERNEL];
}

namespace trace {
namespace {

thread_local std::vector<Detail> annotations;

} // namespace

bool enabled() {
  static const bool wanted = !support::settings().trace.empty();
  return wanted;
}

void record(const char* category, std::string_view name, uint64_t begin, uint64_t end,
            std::span<const Detail> details) noexcept {
  if (!enabled())
    return;
  try {
    std::string arguments;
    for (const auto& [key, value] : details)
      arguments += (arguments.empty() ? "" : ",") + inQuotes(key) + ":" + inQuotes(value);
    exec::perProcess<TraceFile>().append(
        R"({"ph":"X","cat":)" + inQuotes(category) + R"(,"name":)" + inQuotes(name) + R"(,"ts":)" +
        microseconds(begin) + R"(,"dur":)" + microseconds(end - begin) + R"(,"pid":)" +
        std::to_string(getpid()) + R"(,"tid":)" + std::to_string(gettid()) + R"(,"args":{)" +
        arguments + "}}");
  } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the timeline lacks one span.
  }
}

void annotate(std::string_view key, std::string value) {
  annotations.emplace_back(key, std::move(value));
}

std::vector<Detail> takeAnnotations() {
  return std::exchange(annotations, {});
}

Span::Span(const char* category, std::string_view name, uint64_t shortest)
    : category_(category), name_(name), shortest_(shortest),
      begin_(enabled() ? exec::now().count() : 0) {}

Span::~Span() {
  if (begin_ == 0)
    return;
  if (const uint64_t end = exec::now().count(); end - begin_ >= shortest_)
    record(category_, name_, begin_, end);
}

} // namespace trace
} // namespace lanewise::core
