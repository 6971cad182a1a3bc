#include "compiler/builtins/link_builtins.h"

namespace lanewise::compiler {

llvm::Error linkBuiltins(llvm::Module&, const Target&) {
  return llvm::Error::success();
}

} // namespace lanewise::compiler
