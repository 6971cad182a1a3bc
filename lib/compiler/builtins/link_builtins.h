// Gives a program the OpenCL built-in functions that it calls.
#pragma once

#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace lanewise::compiler {

class Target;

/// Takes a module from Clang or from the SPIR-V translator that Target::adopt() has seen.
///
/// Afterwards, calls of built-in functions (printf excepted), `frem`, and the LLVM intrinsics that
/// would need the C library are plain IR over the primitives of abi/primitives.h and internal
/// functions. Images, samplers and events are pointers, as abi/image.h describes. A function that
/// is not a known built-in stays declared, for the caller to report.
llvm::Error linkBuiltins(llvm::Module& module, const Target& target);

} // namespace lanewise::compiler
