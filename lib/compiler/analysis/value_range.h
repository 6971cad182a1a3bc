// Bounds integers that are computed from ids and sizes.
#pragma once

#include <llvm/IR/ConstantRange.h>

namespace llvm {
class Value;
}

namespace lanewise::compiler {

/// The values that an integer can have. This relies on no poison flag, so it holds in inactive
/// lanes too.
llvm::ConstantRange rangeOf(const llvm::Value* value, unsigned depth = 0);

/// Whether `value`, a scalar integer, is provably in [0, 2^31).
bool fitsInInt(const llvm::Value* value);

} // namespace lanewise::compiler
