// The functions of lib/kernel, read from embedded bitcode one at a time as a program needs them.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <memory>

namespace lanewise::compiler::builtins {

class Library {
public:
  explicit Library(llvm::Module& program) : program_(program) {}

  /// The overload of `name` with these parameter types, as an internal function of the program, or
  /// null if there is none.
  llvm::Function* import(llvm::StringRef name, llvm::ArrayRef<llvm::Type*> parameters);

  /// Returns each function that came into the program once, callees included, and then null.
  llvm::Function* nextImported() { return imported_.empty() ? nullptr : imported_.pop_back_val(); }

private:
  void load();
  void moveIntoProgram(llvm::Constant& constant);
  void moveIntoProgram(llvm::Function& function);

  llvm::Module& program_;
  std::unique_ptr<llvm::Module> library_;
  llvm::StringMap<llvm::SmallVector<llvm::Function*, 2>> overloads_;
  llvm::SmallVector<llvm::Function*> imported_;
};

} // namespace lanewise::compiler::builtins
