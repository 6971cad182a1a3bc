// The part of the settings that reaches the compiler.
#pragma once

#include <cstdint>

namespace lanewise::support {

/// What LANEWISE_FORM, or a rival, asks for in place of the compiler's own choice, as far as a
/// kernel and its launch allow it. Zero and false leave the choice open.
struct ForcedForm {
  uint32_t width = 0;
  uint32_t rows = 0;
  /// One more than the dimension of the lanes.
  uint32_t along = 0;
  /// No fast form.
  bool general = false;
  bool transposes = false;
  bool refills = false;
  /// The fast form falls back on a narrower one, and that on width 1.
  bool cascades = false;
  /// The loops that do best without lanes run for one work-item after another.
  bool serial = false;
  /// The code that takes least time to make.
  bool quick = false;

  bool operator==(const ForcedForm&) const = default;
};

/// The settings that a kernel's code depends on.
struct CodeOptions {
  /// The code then needs abi::Launch::bounds.
  bool checkBounds = false;
  /// Verify the IR after each pass, and note the passes that change it.
  bool checkCompiler = false;
  ForcedForm form;
};

} // namespace lanewise::support
