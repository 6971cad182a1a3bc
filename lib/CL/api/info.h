// Answers the clGet*Info queries.
#pragma once

#include "CL/core/error.h"

#include <cstring>
#include <span>

namespace lanewise::api {

/// The three parameters with which every query ends.
class Info {
public:
  Info(size_t capacity, void* target, size_t* sizeOut)
      : capacity_(capacity), target_(target), sizeOut_(sizeOut) {}

  /// Answers with a value. Naming the type is a must, since it decides the size.
  template <typename T>
  void put(const std::type_identity_t<T>& value) const {
    putBytes(&value, sizeof value);
  }

  /// Answers with the elements of a contiguous range of T.
  template <typename T>
  void putArray(std::span<const std::type_identity_t<T>> values) const {
    putBytes(values.data(), values.size_bytes());
  }

  void putText(const std::string& text) const { putBytes(text.c_str(), text.size() + 1); }

  /// Checks and reports the size of an answer. Returns where it goes, or null if it is not wanted.
  void* reserve(size_t size) const {
    core::require(!target_ || capacity_ >= size, CL_INVALID_VALUE, "the answer takes ", size,
                  " bytes, and there is room for ", capacity_);
    if (sizeOut_)
      *sizeOut_ = size;
    return target_;
  }

  size_t capacity() const { return capacity_; }

  [[noreturn]] static void unknown(cl_uint query) {
    core::fail(CL_INVALID_VALUE, "query ", core::Hex{query}, " is not known");
  }

private:
  void putBytes(const void* data, size_t size) const {
    if (void* target = reserve(size); target && size != 0)
      std::memcpy(target, data, size);
  }

  size_t capacity_;
  void* target_;
  size_t* sizeOut_;
};

/// Joins the names that `name` gives for each element.
std::string joined(const auto& elements, char separator, auto name) {
  std::string text;
  for (const auto& element : elements) {
    if (!text.empty())
      text += separator;
    text += name(element);
  }
  return text;
}

} // namespace lanewise::api
