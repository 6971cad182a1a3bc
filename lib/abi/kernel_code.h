// How a kernel's code is asked for, and what the driver needs to know to run it.
#pragma once

#include "support/code_options.h"

#include <array>
#include <cstdint>

namespace lanewise::abi {

/// What a build finds out about the way a kernel runs, without generating code.
struct KernelTraits {
  /// Local memory declared in the kernel, not counting local arguments.
  uint64_t localBytes = 0;
  /// Private arrays of one work-item.
  uint64_t privateBytes = 0;
  uint32_t subGroupSize = 1;
  /// The kernel can tell work-groups apart: by their ids, local memory, barriers or sub-groups.
  bool usesGroups = false;
  bool usesSubGroups = false;
  bool usesBarriers = false;
  bool hasLoops = false;
};

/// The key of a variant of a kernel: the launches that it is tuned for. Every variant runs every
/// launch, and gives the same bits. The default value asks for the variant that is quickest to
/// compile. abi/variant_key.h has what follows from a key.
struct Specialization {
  /// The size of a work-group or, if the kernel can't tell groups apart, a lower bound of the
  /// range.
  std::array<uint32_t, 3> extent{0, 0, 0};
  /// As in Launch.
  bool separateBuffers = false;

  bool operator==(const Specialization&) const = default;
};

using support::CodeOptions;
using support::ForcedForm;

/// Describes one compiled variant.
struct CodeInfo {
  uint64_t fixedScratchBytes = 0;
  /// Scratch memory for each work-item of a group, with the group rounded up as scratchBytes()
  /// does.
  uint64_t itemScratchBytes = 0;
  /// The code is fastest on tiles whose sides are multiples of this.
  std::array<uint32_t, 3> step{1, 1, 1};
  /// The dimension along which neighbouring work-items touch neighbouring memory.
  uint32_t laneDimension = 0;
  /// Other accesses are neighbours along another dimension, so tiles should be square.
  bool transposes = false;
  /// Tiles must be work-groups.
  bool usesGroups = false;
  /// A tile may wait for another, so they must start in order.
  bool waits = false;
};

} // namespace lanewise::abi
