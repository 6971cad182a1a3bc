file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_compiler STATIC ${sources})
target_link_libraries(lanewise_compiler
  PUBLIC lanewise_abi llvm_headers LLVM
  PRIVATE lanewise_builtins translator ${LANEWISE_CLANG_LIBRARY})
# Compiling a kernel spends its time inside LLVM's libraries, so more here would only slow the build.
target_compile_options(lanewise_compiler PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(lanewise_compiler PRIVATE
  <llvm/ADT/SetVector.h> <llvm/Analysis/LoopInfo.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PatternMatch.h>
  <llvm/Support/Error.h> <llvm/Transforms/Utils/BasicBlockUtils.h>
  <llvm/Transforms/Utils/Cloning.h> <llvm/Transforms/Utils/Local.h>)
