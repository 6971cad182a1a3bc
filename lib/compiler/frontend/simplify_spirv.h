// Names, in order, the steps that prepare a SPIR-V module for the translator.
#pragma once

#include "abi/program.h"

#include <llvm/Support/Error.h>

namespace lanewise::compiler {

/// Takes a module that the gate has passed, and gives the bytes of the one to translate.
llvm::Expected<std::string> simplifySpirv(const abi::Source& source);

} // namespace lanewise::compiler
