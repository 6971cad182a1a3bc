// Writes SPIR-V kernels on cooperative matrices with little ceremony.
#pragma once

#include "support/programs.h"

namespace lanewise::test {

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
};

} // namespace lanewise::test
