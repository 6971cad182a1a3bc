#include "CL/core/bounds_report.h"

#include "support/settings.h"

#include <cstdio>
#include <cstring>

namespace lanewise::core {
namespace {

abi::ArgumentRange rangeOf(const void* start, size_t size) {
  const auto begin = reinterpret_cast<uintptr_t>(start);
  return {begin, begin + size};
}

} // namespace

BoundsReport::BoundsReport(const Kernel& kernel, Kernel::Snapshot& arguments)
    : ranges_(kernel.info().arguments.size()), record_{ranges_.data()} {
  for (size_t index = 0; index < ranges_.size(); ++index) {
    const abi::ArgumentInfo& argument = kernel.info().arguments[index];
    if (argument.kind != abi::ArgumentKind::Global && argument.kind != abi::ArgumentKind::Constant)
      continue;
    const void* address = nullptr;
    std::memcpy(&address, arguments.block.data() + argument.offset, sizeof address);
    // The extent of any other memory of the host's is not known.
    if (const Ref<Memory>& buffer = arguments.held.data()[index])
      ranges_[index] = rangeOf(address, buffer->size());
    else if (!address)
      ranges_[index] = {0, 0};
    else if (const auto block = kernel.context().sharedMemory.find(address))
      ranges_[index] = rangeOf(block->base, block->size);
  }
}

void BoundsReport::conclude(const abi::KernelInfo& kernel) const {
  if (!record_.failed)
    return;
  using std::to_string;
  const auto [begin, end] = ranges_[record_.argument];
  const std::string& name = kernel.arguments[record_.argument].name;
  const auto [x, y, z] = record_.globalId;
  const std::string message =
      "kernel '" + kernel.name + "'" +
      (record_.line != 0 ? ", line " + to_string(record_.line) : "") + ": work-item (" +
      to_string(x) + ", " + to_string(y) + ", " + to_string(z) + ") " +
      (record_.writes ? "writes " : "reads ") + to_string(record_.bytes) + " bytes at offset " +
      to_string(int64_t(record_.address - begin)) + " of argument " + to_string(record_.argument) +
      (name.empty() ? "" : " (" + name + ")") +
      (end == 0 ? ", which is null" : ", which has " + to_string(end - begin) + " bytes");
  // Under LANEWISE_LOG, every error is printed anyway.
  if (!support::settings().log)
    std::fprintf(stderr, "lanewise: %s\n", message.c_str());
  throw Error(CL_OUT_OF_RESOURCES, message);
}

} // namespace lanewise::core
