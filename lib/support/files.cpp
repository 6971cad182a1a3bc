#include "support/files.h"

#include "support/wire.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace lanewise::support {
namespace {

/// Calls `step`, which doesn't block, with the count of bytes moved so far until that is `size`.
bool transfer(const Descriptor& socket, short readiness, size_t size, Deadline deadline,
              auto step) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = step(done);
    if (count > 0) {
      done += count;
      continue;
    }
    if (count == 0 || (errno != EAGAIN && errno != EINTR))
      return false;
    const int64_t left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now()).count();
    if (left <= 0)
      return false;
    // Nothing would wake us if the host gave the number to another file meanwhile.
    constexpr int64_t longestSleep = 200;
    pollfd request{socket.get(), readiness, 0};
    poll(&request, 1,
         socket.isKept() ? std::min(left, longestSleep) : std::min<int64_t>(left, INT_MAX));
  }
  return true;
}

bool sendAll(const Descriptor& socket, std::string_view bytes, Deadline deadline) {
  return transfer(socket, POLLOUT, bytes.size(), deadline, [&](size_t done) {
    return send(socket.get(), bytes.data() + done, bytes.size() - done,
                MSG_NOSIGNAL | MSG_DONTWAIT);
  });
}

std::optional<std::string> receiveAll(const Descriptor& socket, size_t size, Deadline deadline) {
  std::string bytes(size, '\0');
  if (!transfer(socket, POLLIN, size, deadline, [&](size_t done) {
        return recv(socket.get(), &bytes[done], size - done, MSG_DONTWAIT);
      }))
    return std::nullopt;
  return bytes;
}

} // namespace

Descriptor::~Descriptor() {
  const int error = errno;
  if (const int number = get(); number >= 0)
    close(number);
  errno = error;
}

Descriptor Descriptor::kept() && {
  if (number_ >= 0 && number_ <= STDERR_FILENO)
    *this = Descriptor(fcntl(number_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (number_ >= 0)
    file_ = fileOf(number_);
  return std::move(*this);
}

int Descriptor::get() const {
  return !file_ || fileOf(number_) == file_ ? number_ : -1;
}

std::optional<Descriptor::File> Descriptor::fileOf(int number) {
  struct stat status{};
  return fstat(number, &status) == 0 ? std::optional(File(status.st_dev, status.st_ino))
                                     : std::nullopt;
}

std::optional<std::string> readFile(const Descriptor& file) {
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0)
    return std::nullopt;
  if (!S_ISREG(status.st_mode)) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    return std::nullopt;
  }
  std::string bytes(status.st_size, '\0');
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(file.get(), &bytes[done], bytes.size() - done, done));
    if (count < 0)
      return std::nullopt;
    if (count == 0)
      bytes.resize(done);
    done += count;
  }
  return bytes;
}

std::optional<std::string> readFile(const std::string& path) {
  return readFile(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)));
}

std::string fileStamp(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0)
    return {};
  return encode(
      std::array<int64_t, 3>{status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec});
}

bool sendMessage(const Descriptor& socket, std::string_view message, Deadline deadline) {
  return sendAll(socket, encode(uint64_t{message.size()}), deadline) &&
         sendAll(socket, message, deadline);
}

std::optional<std::string> receiveMessage(const Descriptor& socket, uint64_t maxBytes,
                                          Deadline deadline) {
  const auto header = receiveAll(socket, sizeof(uint64_t), deadline);
  const auto size = header ? decode<uint64_t>(*header) : std::nullopt;
  if (!size || *size > maxBytes)
    return std::nullopt;
  return receiveAll(socket, *size, deadline);
}

} // namespace lanewise::support
