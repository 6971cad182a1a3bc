// Keeps a command alive, and able to say why, when part of its work crashes or never ends.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

namespace lanewise::tools {

/// Does `work` in a copy of this process, which ends without running destructors, or after
/// `seconds`. The error is that of `work`, or what the child printed as it died.
llvm::Expected<std::string> runInChild(unsigned seconds,
                                       llvm::function_ref<llvm::Expected<std::string>()> work);

} // namespace lanewise::tools
