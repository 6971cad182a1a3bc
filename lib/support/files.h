// The file and socket operations that the driver and the worker share. None raises a signal.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace lanewise::support {

/// Owns a file descriptor, or a negative number.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)), file_(std::exchange(other.file_, std::nullopt)) {
  }
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    std::swap(file_, other.file_);
    return *this;
  }
  ~Descriptor();

  /// For a descriptor that stays open in the host's process. It moves above the standard streams,
  /// whose numbers a host may use after closing them. A host may also close it, as daemons do, and
  /// open a file of its own with the same number: from then on this object holds nothing.
  Descriptor kept() &&;
  bool isKept() const { return file_.has_value(); }

  int get() const;
  explicit operator bool() const { return get() >= 0; }

private:
  /// The device and the inode.
  using File = std::pair<uint64_t, uint64_t>;
  static std::optional<File> fileOf(int number);

  int number_;
  std::optional<File> file_;
};

/// All of a regular file. For anything else, nothing, with errno set.
std::optional<std::string> readFile(const Descriptor& file);
std::optional<std::string> readFile(const std::string& path);

/// Changes when the file is replaced. Empty if there is no such file.
std::string fileStamp(const std::string& path);

using Deadline = std::chrono::steady_clock::time_point;

/// These fail once the peer has gone or the deadline has passed.
bool sendMessage(const Descriptor& socket, std::string_view message,
                 Deadline deadline = Deadline::max());
std::optional<std::string> receiveMessage(const Descriptor& socket, uint64_t maxBytes,
                                          Deadline deadline = Deadline::max());

} // namespace lanewise::support
