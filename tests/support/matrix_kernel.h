// Writes SPIR-V kernels on cooperative matrices with little ceremony.
#pragma once

#include "support/programs.h"

#include <numeric>

namespace lanewise::test {

/// Builds with the options in LANEWISE_TEST_OPTIONS.
Program buildForTest(Program program);

/// A kernel k(%a, %b, %c, %out), whose arguments are global pointers. Names declare themselves:
///
///   %bf %f16 %f32 %f64 %i8 %i16 %i32 %i64   scalar types; %i32x4 is a vector
///   %bf_16x8_A                              a matrix for use A, B or C, at sub-group scope
///   %global_T %local_T %private_T %generic_T   pointers to the type %T
///   %c7 %f7                                 constants of %i32 and %f32
///
/// `%id`, an %i32, is the work-item's linear id in its group. The body starts in the block %start.
struct MatrixKernel {
  /// The type that each argument points to.
  std::array<std::string, 4> pointees;
  std::string body;
  /// Types, constants, variables and functions.
  std::string definitions;
  /// Execution modes and decorations.
  std::string annotations;

  Program program() const;
  Program build() const { return buildForTest(program()); }
};

inline const Range oneSubGroup{{16}, {16}};

template <typename T = uint32_t>
std::vector<T> counting(size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <typename T>
std::vector<T> tabulate(size_t count, auto valueAt) {
  std::vector<T> values(count);
  for (size_t index = 0; index < count; ++index)
    values[index] = valueAt(index);
  return values;
}

/// What a kernel leaves in `count` values of %out, given one input for all its other arguments.
template <typename Out, typename In>
std::vector<Out> outputOf(const MatrixKernel& kernel, const std::vector<In>& input, size_t count,
                          const Range& range = oneSubGroup) {
  std::vector<Out> out(count);
  run(kernel.build(), "k", range, input, input, input, out);
  return out;
}

/// Stores an 8x8 matrix as the `slot`th one of %out.
std::string storeInSlot(const std::string& type, const std::string& matrix, int slot);

/// Runs `body` with the %i32 `name` from 0 to `end`. The kernel must start with counter(name).
std::string loop(const std::string& name, const std::string& end, const std::string& body);
std::string counter(const std::string& name);

} // namespace lanewise::test
