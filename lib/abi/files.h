// The file and socket operations that the driver and the worker share. None raises a signal.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace lanewise::abi {

/// Owns a file descriptor, or a negative number.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

private:
  int number_;
};

/// All of a regular file. For anything else, nothing, with errno set.
std::optional<std::string> readFile(const Descriptor& file);
std::optional<std::string> readFile(const std::string& path);

/// Changes when the file is replaced. Empty if there is no such file.
std::string fileStamp(const std::string& path);

using Deadline = std::chrono::steady_clock::time_point;

/// These fail once the peer has gone or the deadline has passed.
bool sendMessage(int socket, std::string_view message, Deadline deadline = Deadline::max());
std::optional<std::string> receiveMessage(int socket, uint64_t maxBytes,
                                          Deadline deadline = Deadline::max());

} // namespace lanewise::abi
