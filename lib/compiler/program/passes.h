// The passes that run once on a whole program. program_pipeline.cpp puts them in order.
#pragma once

#include "compiler/program/context.h"

namespace llvm {
class Function;
} // namespace llvm

namespace lanewise::compiler {

/// Starts the names of the kernel compiler's primitives, which a program may not use.
inline constexpr const char* reservedPrefix = "__lw_";

/// The function attribute by which a unit's options reach its kernels' descriptions.
inline constexpr const char* uniformGroupsAttribute = "uniform-work-group-size";

/// Only holds until the module is adopted, which drops the calling convention that marks a kernel.
bool isSpirKernel(const llvm::Function& function);

/// The translator declares printf anew for each list of argument types.
bool isPrintf(const llvm::Function& function);

/// Makes everything internal but kernels and program-scope variables, and deletes what those don't
/// reach. So only code that can run has to be supported.
llvm::Error removeUnused(llvm::Module& module, ProgramContext& context);

/// Has an error for each kernel with a double, which names the argument or the instruction.
llvm::Error findDoubles(const llvm::Module& module);

/// Applies findDoubles() on a device without cl_khr_fp64.
llvm::Error checkDoubles(llvm::Module& module, ProgramContext& context);

/// Lists the kernels and lays out their argument blocks, from the front end's types and metadata.
llvm::Error describeKernels(llvm::Module& module, ProgramContext& context);

llvm::Error narrowComponentStores(llvm::Module& module, ProgramContext& context);

/// Makes an `asm` statement without text a fence for the compiler that hands its operands on.
llvm::Error lowerEmptyAssembly(llvm::Module& module, ProgramContext& context);

/// Replaces each recursive call by a copy of its callee for those arguments that are constant, as
/// long as that ends the recursion.
llvm::Error unfoldRecursion(llvm::Module& module, ProgramContext& context);

/// Makes arithmetic and built-in calls on bfloat work on float, rounding after each. All that then
/// remains of the type is moving it and casting it.
llvm::Error widenBfloat(llvm::Module& module, ProgramContext& context);

/// Assumes widenBfloat(). Turns casts into integer arithmetic or, in an unoptimised program, calls
/// of the driver's helpers, and then the type into i16.
llvm::Error lowerBfloat(llvm::Module& module, ProgramContext& context);

/// Replaces each call of printf by a cold one that follows abi/printf_call.h.
llvm::Error lowerPrintf(llvm::Module& module, ProgramContext& context);

/// Reports what can't run: undefined functions and variables, recursion, indirect calls and inline
/// assembly.
llvm::Error checkCalls(llvm::Module& module, ProgramContext& context);

/// Moves the variables that kernels share into an object file of their own, leaving declarations.
llvm::Error extractVariables(llvm::Module& module, ProgramContext& context);

} // namespace lanewise::compiler
