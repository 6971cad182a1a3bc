#pragma once

#include <array>
#include <memory>

namespace lanewise::core {

/// An array of a size that is known at run time, which needs no allocation up to `inlineSize`.
template <typename T, size_t inlineSize>
class InlineArray {
public:
  explicit InlineArray(size_t size)
      : size_(size), outside_(size > inlineSize ? std::make_unique<T[]>(size) : nullptr) {}

  T* data() { return outside_ ? outside_.get() : inside_.data(); }
  const T* data() const { return outside_ ? outside_.get() : inside_.data(); }
  size_t size() const { return size_; }

private:
  size_t size_;
  std::unique_ptr<T[]> outside_;
  std::array<T, inlineSize> inside_;
};

} // namespace lanewise::core
