// Decides how a launch is cut up and which variant of a kernel suits it. These functions are cheap
// enough to call on every launch.
#pragma once

#include "abi/kernel_code.h"
#include "abi/launch.h"

namespace lanewise::abi {

/// The local size for a launch that gives none. With `mustDivide` it divides the global size.
Size3 defaultLocalSize(const KernelTraits& traits, const Size3& globalSize, bool mustDivide,
                       unsigned threads);

/// The variant that suits `launch` best. Only a range past smallRangeLimit gets the default value.
Specialization specializationFor(const KernelTraits& traits, const Launch& launch,
                                 unsigned threads);

/// Whether `launch` is so short that any code will do.
bool isTrifle(const KernelTraits& traits, const Launch& launch);

/// How many of `threads` are worth waking for `launch`.
unsigned usefulThreads(const KernelTraits& traits, const Launch& launch, unsigned threads);

uint64_t itemsOf(const Launch& launch);

/// Sets the launch's group counts and tiles from its sizes, and returns the number of tiles.
uint64_t planTiles(const CodeInfo& code, Launch& launch, unsigned threads);

/// The scratch memory that one thread needs. Saturates instead of overflowing.
uint64_t scratchBytes(const CodeInfo& code, const Launch& launch);

} // namespace lanewise::abi
