#include "compiler/lower/program_passes.h"
namespace lanewise::compiler {
llvm::Error widenBfloat(llvm::Module&, ProgramContext&) {
  return llvm::Error::success();
}
} // namespace lanewise::compiler
