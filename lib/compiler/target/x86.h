// The x86-64 CPUs, from SSE2 to AVX-512.
#pragma once

#include "compiler/target/target.h"

namespace lanewise::compiler {

/// As Target::create().
llvm::Expected<std::unique_ptr<Target>> createX86Target(llvm::StringRef cpu);

} // namespace lanewise::compiler
