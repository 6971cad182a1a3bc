// What every file of the built-in library uses.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

/// Marks a function that lib/compiler/builtins finds by its name and its parameter types.
#define EXPORT __attribute__((overloadable))
#define HELPER static inline __attribute__((always_inline, unused))

/// A condition that few work-items meet. Its branch is skipped when no lane takes it.
#define RARE(condition) __builtin_expect((condition) != 0, 0)
/// A rare path that is too large to inline.
#define COLD __attribute__((cold, noinline))
