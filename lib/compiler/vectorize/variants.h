// Vector variants of the pure functions that stay out of line.
//
// A variant takes a vector for each parameter, then a vector of i32 that is negative in active
// lanes.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

llvm::FunctionType* widenSignature(llvm::FunctionType* type, unsigned width);

llvm::Function& declareVariant(llvm::Function& scalar, unsigned width);

struct PendingVariant {
  llvm::Function* declaration;
  /// A scalar function with the variant's parameters, for the vectoriser to turn into its body.
  llvm::Function* body;
  unsigned width;
};

/// Some variant that is called and has no definition yet.
std::optional<PendingVariant> takePendingVariant(llvm::Module& module);

/// Puts the vectorised body in the declaration's place.
void defineVariant(llvm::Function& declaration, llvm::Function& body);

} // namespace lanewise::compiler
