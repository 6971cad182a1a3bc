// Turns Clang's bitcode into SPIR-V, with the translator that the driver reads it with.
#include <LLVMSPIRVLib/LLVMSPIRVLib.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <iostream>

int main(int count, char** arguments) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseIRFile(count == 2 ? arguments[1] : "-", problem, context);
  if (!module) {
    problem.print(arguments[0], llvm::errs());
    return 1;
  }
  std::string error;
  const bool written = llvm::writeSpirv(module.get(), SPIRV::TranslatorOpts(), std::cout, error);
  std::cerr << error;
  return written ? 0 : 1;
}
