// Finds the point after which a chunk can't give up any more.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class BasicBlock;
class Instruction;
} // namespace llvm

namespace lanewise::compiler {

class ShapeAnalysis;

/// The instructions that can run after the chunk has done something that would show if it were done
/// twice, given that divergent branches run both ways.
llvm::DenseSet<const llvm::Instruction*> instructionsAfterEffects(const ShapeAnalysis& shapes);

/// Whether the end of `block` comes before every effect, in whatever order the blocks are
/// linearised.
bool precedesAllEffects(const llvm::BasicBlock& block);

} // namespace lanewise::compiler
