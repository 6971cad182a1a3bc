// Turns records into bytes and back, for messages and cache entries. Only the build that wrote
// them reads them, so the encoding is free to change. Numbers are little-endian at their own size,
// a string or vector is a 64-bit count and then its elements, and a record is the members that its
// `fields` function ties, in order.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace lanewise::support {
namespace wire {

static_assert(std::endian::native == std::endian::little);

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
concept Record = requires(T& record) { fields(record); };

struct Writer {
  std::string bytes;

  void put(Number auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); }

  void put(const std::string& text) {
    put(uint64_t{text.size()});
    bytes += text;
  }

  template <typename T>
  void put(const std::vector<T>& elements) {
    put(uint64_t{elements.size()});
    for (const T& element : elements)
      put(element);
  }

  template <typename T, size_t size>
  void put(const std::array<T, size>& elements) {
    for (const T& element : elements)
      put(element);
  }

  template <Record T>
  void put(const T& record) {
    std::apply([&](const auto&... members) { (put(members), ...); },
               fields(const_cast<T&>(record)));
  }
};

struct Reader {
  std::string_view rest;

  bool get(Number auto& value) {
    if (rest.size() < sizeof value)
      return false;
    rest.copy(reinterpret_cast<char*>(&value), sizeof value);
    rest.remove_prefix(sizeof value);
    return true;
  }

  bool get(bool& value) {
    uint8_t byte = 0;
    const bool complete = get(byte);
    value = byte != 0;
    return complete;
  }

  bool get(std::string& text) {
    uint64_t size = 0;
    if (!get(size) || size > rest.size())
      return false;
    text = rest.substr(0, size);
    rest.remove_prefix(size);
    return true;
  }

  template <typename T>
  bool get(std::vector<T>& elements) {
    uint64_t count = 0;
    bool complete = get(count);
    while (complete && elements.size() < count)
      complete = get(elements.emplace_back());
    return complete;
  }

  template <typename T, size_t size>
  bool get(std::array<T, size>& elements) {
    return std::apply([&](auto&... each) { return (get(each) && ...); }, elements);
  }

  bool get(Record auto& record) {
    return std::apply([&](auto&... members) { return (get(members) && ...); }, fields(record));
  }
};

/// 64-bit FNV-1a.
inline uint64_t checksum(std::string_view bytes) {
  uint64_t sum = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes)
    sum = (sum ^ byte) * 0x100000001b3;
  return sum;
}

} // namespace wire

template <typename T>
std::string encode(const T& value) {
  wire::Writer writer;
  writer.put(value);
  return std::move(writer.bytes);
}

/// Nothing, unless `bytes` is exactly one T. An enumeration in it may hold any value.
template <typename T>
std::optional<T> decode(std::string_view bytes) {
  wire::Reader reader{bytes};
  T value{};
  if (!reader.get(value) || !reader.rest.empty())
    return std::nullopt;
  return value;
}

/// Puts `label` before `payload` and a checksum of both after it.
inline std::string seal(std::string_view label, std::string_view payload) {
  std::string bytes = std::string(label).append(payload);
  bytes += encode(wire::checksum(bytes));
  return bytes;
}

/// The payload of what seal() made with this label, or nothing if it is damaged.
inline std::optional<std::string_view> unseal(std::string_view label, std::string_view bytes) {
  if (bytes.size() < label.size() + sizeof(uint64_t) || !bytes.starts_with(label))
    return std::nullopt;
  const std::string_view sealed = bytes.substr(0, bytes.size() - sizeof(uint64_t));
  if (decode<uint64_t>(bytes.substr(sealed.size())) != wire::checksum(sealed))
    return std::nullopt;
  return sealed.substr(label.size());
}

} // namespace lanewise::support
