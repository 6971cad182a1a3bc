// A form is one way of putting a kernel's work-items on lanes. A variant has a fast form, or a
// general form, which runs anything, or both.
#pragma once

#include "abi/kernel_code.h"

namespace lanewise::compiler {

inline constexpr unsigned widestVector = 64;

struct Form {
  /// The lanes of a vector, a power of two. They hold neighbours along `laneDimension`.
  unsigned width = 1;
  unsigned laneDimension = 0;
  /// How many vectors run at once, side by side along `rowDimension`, to share their loads.
  unsigned rows = 1;
  unsigned rowDimension = 1;
  /// Some accesses are neighbours along the rows instead of the lanes, and are transposed.
  bool transposes = false;
  /// Lanes hold consecutive linear local ids instead, as sub-groups do.
  bool linear = false;
  /// The last lanes of a chunk may be without a work-item.
  bool masked = false;
  /// A chunk may give up, before it has had any effect, and leave its work to the general form.
  bool speculative = false;
  /// Work-items that stay in a loop longer than their neighbours go on in another vector.
  bool refills = false;
  /// This general form may get much of a launch: the ends of its rows, or all of it if the fast
  /// form's guesses fail.
  bool standsIn = false;
  /// The launch is within abi::smallRangeLimit.
  bool smallRange = false;
  /// The launch's buffers don't overlap.
  bool separateBuffers = false;
  /// The only size of work-group that this form runs, or zeros.
  abi::Extent groupSize{0, 0, 0};

  /// The size of a chunk: the work-items that one call of the form's code runs.
  unsigned step(unsigned dimension) const {
    return dimension == laneDimension ? width : dimension == rowDimension ? rows : 1;
  }
};

} // namespace lanewise::compiler
