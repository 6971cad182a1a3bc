#include "CL/core/host_operations.h"

namespace lanewise::core {
namespace {

/// From the first byte of a box to its last.
Bytes hullOf(const exec::Strided& box, const exec::Extent& extent) {
  if (extent.bytes() == 0)
    return {};
  return {box.data, (extent.slices - 1) * box.slicePitch + (extent.rows - 1) * box.rowPitch +
                        extent.rowBytes};
}

} // namespace

void Copy::run(exec::Runner& runner) const {
  exec::copy(runner, target_, source_, extent_);
}

Footprint Copy::footprint() const {
  Footprint result;
  result.read(hullOf(source_, extent_));
  result.write(hullOf(target_, extent_));
  return result;
}

void Fill::run(exec::Runner& runner) const {
  exec::fill(runner, target_, extent_, pattern_);
}

Footprint Fill::footprint() const {
  Footprint result;
  result.write(hullOf(target_, extent_));
  return result;
}

void HostCall::run(exec::Runner&) const {
  std::vector<std::byte> copy = arguments_;
  function_(copy.data());
}

Footprint HostCall::footprint() const {
  Footprint result{.indirect = true};
  for (const Ref<Memory>& buffer : buffers_) {
    result.read({buffer->data(), buffer->size()});
    result.write({buffer->data(), buffer->size()});
  }
  return result;
}

void FreeShared::run(exec::Runner&) const {
  for (void* pointer : pointers_)
    memory_.take(pointer);
}

Footprint FreeShared::footprint() const {
  Footprint result;
  for (const void* pointer : pointers_)
    if (const auto block = memory_.find(pointer))
      result.write({block->base, block->size});
  return result;
}

} // namespace lanewise::core
