// Decides where in a sub-group's memory each matrix lives, so that few have to be copied.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Error.h>

namespace llvm {
class Function;
class Value;
} // namespace llvm

namespace lanewise::compiler::matrix {

/// The address of the tile for each matrix, and for each pointer to a matrix.
using Tiles = llvm::DenseMap<llvm::Value*, llvm::Value*>;

/// Whether `value` is a Load that only feeds the Widen right after it. It needs no tile.
bool isWidenedAtOnce(const llvm::Value* value);

/// Assumes exposeMatrices(). Adds `freeze` instructions, which stand for copies, so that a phi has
/// the tile of all its inputs. A result may have the tile of an operand that it replaces component
/// by component, but never that of a factor.
llvm::Expected<Tiles> placeTiles(llvm::Function& function);

} // namespace lanewise::compiler::matrix
