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
  /// Those of the kernel and of all that it calls, before optimisation, as far as they will be
  /// inlined. It says how long compiling takes.
  uint64_t instructions = 0;
  uint32_t subGroupSize = 1;
  /// The kernel can tell work-groups apart: by their ids, local memory, barriers or sub-groups.
  bool usesGroups = false;
  /// Its work-items work together: through local memory, barriers or sub-groups.
  bool cooperates = false;
  bool usesSubGroups = false;
  bool usesBarriers = false;
  bool hasLoops = false;
};

using Extent = std::array<uint32_t, 3>;

/// A variant whose key is not the default runs only launches whose ids and sizes are below this.
inline constexpr uint64_t smallRangeLimit = uint64_t{1} << 30;

/// The key of a variant of a kernel: the launches that it is tuned for. All variants give the same
/// bits. The default value is tuned for none, and runs any. abi/variant_key.h has what follows from
/// a key.
struct Specialization {
  /// Zeros if the kernel can't tell groups apart.
  Extent groupSize{0, 0, 0};
  /// A lower bound of the range, or zeros if tiles are work-groups. If both are given, the groups
  /// are joined: tiles ignore them, and the code works out their ids.
  Extent range{0, 0, 0};
  /// The last groups are smaller than the others.
  bool raggedGroups = false;
  /// As in Launch.
  bool separateBuffers = false;

  bool operator==(const Specialization&) const = default;
};

using support::CodeOptions;
using support::ForcedForm;

/// What a variant's code takes for granted of a launch.
struct Assumptions {
  /// Zeros for any size.
  Extent groupSize{0, 0, 0};
  /// The size of a group divides the range.
  bool wholeGroups = false;
  /// The launch is within smallRangeLimit.
  bool smallRange = false;
  bool separateBuffers = false;
};

/// Another form that might be faster than the one that a variant has.
struct Rival {
  ForcedForm form;
  /// It is worth compiling once the kernel has run for this long, in per cent of the time that the
  /// variant took to compile.
  uint32_t price = 0;
};

/// Describes one compiled variant.
struct CodeInfo {
  Assumptions assumes;
  uint64_t fixedScratchBytes = 0;
  /// Scratch memory for each work-item of a group, with the group rounded up as scratchBytes()
  /// does.
  uint64_t itemScratchBytes = 0;
  /// The code is fastest on tiles whose sides are multiples of this.
  Extent step{1, 1, 1};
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
