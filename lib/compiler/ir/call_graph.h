// Walks the functions that a kernel reaches, and the memory that they declare.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// `root` and the defined functions that it reaches, each after all of its callees.
llvm::SmallVector<llvm::Function*> calleesFirst(const llvm::Function& root);

/// The function that `instruction` calls, if it is a call and the function has a body.
llvm::Function* definedCallee(const llvm::Instruction& instruction);

/// The functions that can reach a call of themselves.
llvm::SetVector<llvm::Function*> recursiveFunctions(llvm::Module& module);

/// Erases the internal functions and variables that nothing else reaches.
void deleteUnreachable(llvm::Module& module);

bool hasLoop(const llvm::Function& function);

/// The size of the private variables of `function` itself. Saturates.
uint64_t privateBytesOf(const llvm::Function& function);

/// The variables in local memory that `function` itself names.
llvm::SetVector<llvm::GlobalVariable*> localVariablesOf(const llvm::Function& function);

} // namespace lanewise::compiler
