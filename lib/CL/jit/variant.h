// One compiled copy of a kernel.
#pragma once

#include "CL/jit/code_library.h"
#include "abi/launch.h"
#include "protocol/messages.h"

#include <memory>

namespace lanewise::jit {

/// It can run only while its program lives.
struct Variant {
  abi::KernelEntry entry = nullptr;
  /// Without its object.
  protocol::KernelCode code;
  /// Owns the memory that `entry` points to.
  std::unique_ptr<CodeLibrary> library;
};

} // namespace lanewise::jit
