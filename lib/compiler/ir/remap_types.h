// Replaces types throughout a module.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Module;
class Type;
} // namespace llvm

namespace lanewise::compiler {

/// Replaces each type for which `replacement` gives another (null keeps it), also inside vectors,
/// arrays, structs, signatures and attributes. A new type must have the size and alignment of the
/// old, and every instruction must still be valid with it. Zero, undefined and floating-point
/// constants keep their bits. Pointers to the module's functions and variables become invalid.
void remapTypes(llvm::Module& module, llvm::function_ref<llvm::Type*(llvm::Type*)> replacement);

} // namespace lanewise::compiler
