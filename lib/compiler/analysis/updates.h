// Recognises atomic updates whose order nobody can observe.
#pragma once

#include <llvm/IR/Instructions.h>

namespace lanewise::compiler {

/// A subtraction counts as an addition.
llvm::AtomicRMWInst::BinOp operationOf(const llvm::AtomicRMWInst& update);

/// Whether `access` is a relaxed, commutative update whose result is unused.
bool isBlindUpdate(const llvm::Instruction* access);

} // namespace lanewise::compiler
