#include "CL/core/bounds_report.h"

#include "CL/core/error.h"
#include "support/settings.h"

#include <cstdio>

namespace lanewise::core {

void reportBounds(const abi::BoundsCheck& record, const abi::KernelInfo& kernel) {
  if (!record.failed)
    return;
  using std::to_string;
  const auto [begin, end] = record.ranges[record.argument];
  const std::string& name = kernel.arguments[record.argument].name;
  const auto [x, y, z] = record.globalId;
  const std::string message =
      "kernel '" + kernel.name + "'" +
      (record.line != 0 ? ", line " + to_string(record.line) : "") + ": work-item (" +
      to_string(x) + ", " + to_string(y) + ", " + to_string(z) + ") " +
      (record.writes ? "writes " : "reads ") + to_string(record.bytes) + " bytes at offset " +
      to_string(int64_t(record.address - begin)) + " of argument " + to_string(record.argument) +
      (name.empty() ? "" : " (" + name + ")") +
      (end == 0 ? ", which is null" : ", which has " + to_string(end - begin) + " bytes");
  // Under LANEWISE_LOG, every error is printed anyway.
  if (!support::settings().log)
    std::fprintf(stderr, "lanewise: %s\n", message.c_str());
  throw Error(CL_OUT_OF_RESOURCES, message);
}

} // namespace lanewise::core
