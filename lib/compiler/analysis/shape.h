// How a value differs from lane to lane, and how each instruction carries that from its operands.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace lanewise::compiler {

/// An affine value holds `base + lane * stride` in each lane, wrapping as its type does.
struct Shape {
  enum Kind : uint8_t { Unknown, Affine, Varying };

  Kind kind = Unknown;
  /// The stride of an affine value, in bytes for a pointer. Empty if it is only known at run time.
  std::optional<int64_t> stride;
  /// The value is probably affine, and one scalar test at run time tells.
  bool guessed = false;

  static Shape uniform() { return {Affine, 0}; }
  static Shape strided(std::optional<int64_t> stride) { return {Affine, stride}; }
  static Shape varying() { return {Varying}; }

  bool isUniform() const { return isExact() && stride == 0; }
  bool isExact() const { return kind == Affine && !guessed; }
  bool operator==(const Shape&) const = default;

  /// The shape of a value that has one of two shapes, the same one in all lanes.
  static Shape either(const Shape& a, const Shape& b);
};

/// The scalar test under which an instruction's result is affine, given that its operands are.
enum class Guard : uint8_t {
  None,
  /// The operands don't wrap between the first lane and the last.
  NoSignedWrap,
  NoUnsignedWrap,
  /// They don't wrap, and the last lane's result is the expected one. That is enough for an
  /// operation that is monotonic between the two.
  SignedEnds,
  UnsignedEnds,
  /// No lane is equal to the uniform operand.
  NeverEqual,
  /// The uniform operand has ones, or zeros, in every bit that differs between lanes.
  ChangingBitsSet,
  ChangingBitsClear,
};

struct Transfer {
  Shape shape;
  Guard guard = Guard::None;
};

/// The shape of `instruction`, which is no phi, in a vector of `width` lanes. It counts as guessed
/// only if an operand is: the caller decides what becomes of the instruction's own guard.
Transfer transfer(const llvm::Instruction& instruction, unsigned width,
                  llvm::function_ref<Shape(const llvm::Value*)> shapeOf);

} // namespace lanewise::compiler
