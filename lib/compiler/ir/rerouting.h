// Sends edges of the control-flow graph through a common block, from which they go on to where they
// were going.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

/// While this lives, the function has no phi and passes values between blocks through variables, so
/// edges may change freely as long as each path that runs still meets its blocks in the same order.
class ValuesInVariables {
public:
  explicit ValuesInVariables(llvm::Function& function);
  ValuesInVariables(const ValuesInVariables&) = delete;
  ~ValuesInVariables();

  llvm::AllocaInst* addVariable(llvm::Type* type);

private:
  llvm::Function& function_;
  llvm::SmallVector<llvm::AllocaInst*> variables_;
};

struct Edge {
  llvm::BasicBlock* from;
  llvm::BasicBlock* to;
};

/// For each block to go to next, the destinations that lie that way.
using Routes = llvm::MapVector<llvm::BasicBlock*, llvm::SmallVector<llvm::BasicBlock*, 2>>;

/// Edges that go by way of other blocks, and a variable that remembers where to.
class Detour {
public:
  explicit Detour(ValuesInVariables& values, llvm::LLVMContext& context);

  /// Makes `edge` note its destination and go to `via`.
  void divert(Edge edge, llvm::BasicBlock* via);
  /// Whether the last edge that was taken is bound for one of `destinations`.
  llvm::Value* isBoundFor(llvm::IRBuilderBase& builder,
                          llvm::ArrayRef<llvm::BasicBlock*> destinations);
  /// From the start of `block` on, it is bound for none.
  void forgetAt(llvm::BasicBlock* block);
  /// Ends `block` with two-way branches along `routes`.
  void dispatch(llvm::BasicBlock* block, const Routes& routes, llvm::BasicBlock* otherwise);
  /// The same, straight to `destinations`, of which there is at least one.
  void dispatch(llvm::BasicBlock* block, llvm::ArrayRef<llvm::BasicBlock*> destinations);

private:
  llvm::ConstantInt* numberOf(llvm::BasicBlock* destination);

  llvm::AllocaInst* destination_;
  llvm::DenseMap<llvm::BasicBlock*, unsigned> numbers_;
};

} // namespace lanewise::compiler
