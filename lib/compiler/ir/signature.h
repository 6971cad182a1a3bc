// Reads the mangled name of a built-in function.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace lanewise::compiler::builtins {

/// What a mangled name tells about a parameter that its LLVM type doesn't. For a pointer or a
/// vector, it describes the innermost element.
struct Parameter {
  bool isSigned = true;
  /// The size of the element times the length of the vector, with 3 counted as 4. 0 if unknown.
  unsigned bytes = 0;
  /// For a type that has one, such as "ocl_image2d_ro".
  llvm::StringRef typeName;
};

struct Signature {
  llvm::StringRef name;
  llvm::SmallVector<Parameter, 4> parameters;
};

/// Accepts the manglings of both Clang and the SPIR-V translator. A symbol that isn't mangled is a
/// name without parameters. The result refers to the characters of `symbol`.
std::optional<Signature> parseSignature(llvm::StringRef symbol);

} // namespace lanewise::compiler::builtins
