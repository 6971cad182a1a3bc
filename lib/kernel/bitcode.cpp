#include "kernel/bitcode.h"

namespace lanewise::kernel {

std::string_view bitcode() {
  alignas(8) static constexpr char bytes[] =
#include "builtins.inc"
      ;
  return {bytes, sizeof bytes - 1};
}

} // namespace lanewise::kernel
