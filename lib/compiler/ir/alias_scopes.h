// Tells the optimiser which accesses touch different objects.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instruction.h>

namespace lanewise::compiler {

using AccessesByObject = llvm::MapVector<const llvm::Value*, llvm::SmallVector<llvm::Instruction*>>;

/// The one object that a load or store goes to. Null for several, and for other instructions.
const llvm::Value* objectOf(const llvm::Instruction& access);

/// Says that the accesses of different objects never overlap. Returns false, and does nothing, if
/// there are too few objects or too many.
bool declareApart(const AccessesByObject& accesses);

} // namespace lanewise::compiler
