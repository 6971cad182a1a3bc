// Emits loops and branches at a builder's position, and leaves the builder after them.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

/// An empty block at the end of the builder's function.
llvm::BasicBlock* createBlock(llvm::IRBuilderBase& builder, const llvm::Twine& name);

/// Emits `for (index = begin; index < end; index += step) body(index)`, for begin < end.
void emitLoop(llvm::IRBuilderBase& builder, llvm::Value* begin, llvm::Value* end, uint64_t step,
              llvm::function_ref<void(llvm::Value*)> body);

/// Emits `if (condition) then(); else otherwise();`.
void emitIf(
    llvm::IRBuilderBase& builder, llvm::Value* condition, llvm::function_ref<void()> then,
    llvm::function_ref<void()> otherwise = [] {});

} // namespace lanewise::compiler
