// The options of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include "protocol/messages.h"

#include <llvm/Support/Error.h>

namespace lanewise::compiler {

struct BuildOptions {
  /// Those that Clang acts on, in its spelling.
  std::vector<std::string> clangArguments;
  bool optimize = true;
  bool argumentInfo = false;
  bool uniformWorkGroups = false;
  bool createLibrary = false;
  bool enableLinkOptions = false;
};

/// Options are separated by white space. Double quotes keep a word together, and a backslash
/// escapes a quote, a space or itself. Linking accepts the options for compiling, since programs
/// pass one string to both. The error names the option at fault.
llvm::Expected<BuildOptions> parseBuildOptions(llvm::StringRef text, protocol::BuildStep step);

} // namespace lanewise::compiler
