// Recognises and creates calls to the primitives of abi/primitives.h, and to the vectoriser's own.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

/// SPIR's address spaces.
enum AddressSpace : unsigned { PrivateSpace, GlobalSpace, ConstantSpace, LocalSpace, GenericSpace };

/// Starts the name of a function that picks the words of one vector by another. The vectoriser does
/// that with the CPU's own instruction.
inline constexpr llvm::StringLiteral permutationPrefix = "__lw_permute_";

enum class Primitive {
  None,
  // Queries of one dimension.
  GlobalId,
  LocalId,
  GroupId,
  GlobalSize,
  LocalSize,
  EnqueuedLocalSize,
  NumGroups,
  GlobalOffset,
  // Other queries.
  LocalLinearId,
  WorkDim,
  Host,
  /// `ptr __lw_bounds()`: Launch::bounds.
  Bounds,
  GroupScratch,
  IsLocal,
  IsPrivate,
  MaxSubGroupSize,
  SubGroupId,
  SubGroupLane,
  /// `i32 __lw_lane()`: the work-item's position in its vector.
  Lane,
  // Operations that involve other work-items.
  Barrier,
  /// `void __lw_yield()`: lets the group's other work-items run for a while.
  Yield,
  SubGroupBarrier,
  /// `void __lw_converge()`: the whole sub-group gets here together. It orders no memory.
  Converge,
  Ballot,
  Shuffle,
  Reduce,
  Scan,
  /// `i1 __lw_any(i1)`: whether the operand holds in any lane, active or not.
  Any,
  /// `i1 __lw_surely(i1)`: true if a scalar test shows that the operand holds in every lane.
  Surely,
  /// `void __lw_require(i1)`: the chunk gives up unless the operand holds in every lane.
  Require,
  /// `i64 __lw_first_lane(i64)`: the operand in the first lane.
  FirstLane,
  /// `void __lw_append(ptr, i32)`: stores the active lanes' words one after the other. It may
  /// overwrite as many words as there are lanes.
  Append,
  /// `void __lw_mask(i1)`: names the lanes that are active in the rest of the block.
  Mask,
};

Primitive primitiveOf(const llvm::Function& function);
/// The primitive that `value` calls, if it is such a call.
Primitive calledPrimitive(const llvm::Value* value);

bool callsSharedFunction(const llvm::Value* value);

/// Whether `blocks` call no primitive and no shared function, so that they can be a function.
bool isSelfContained(llvm::ArrayRef<llvm::BasicBlock*> blocks);

bool takesDimension(Primitive primitive);
/// Whether it is a pure function of the work-item and the launch.
bool isQuery(Primitive primitive);
/// Whether other chunks of the group run before the call returns.
bool endsRegion(Primitive primitive);
bool isSubGroupOperation(Primitive primitive);
/// Whether only the vectoriser's own passes make it.
bool steersLanes(Primitive primitive);
/// Whether its meaning depends on the lane or the vector that the work-item is in.
bool isTiedToLane(Primitive primitive);

/// Gives a primitive's declaration the attributes that let the optimiser move it, or forbid that.
void describePrimitive(llvm::Function& declaration);

llvm::CallInst* createLane(llvm::IRBuilderBase& builder, unsigned width);
/// `query` takes a dimension.
llvm::CallInst* createQuery(llvm::IRBuilderBase& builder, Primitive query, unsigned dimension);
/// What `call`, a query of one dimension, gives if `answer` has the value for each of the three.
llvm::Value* answerByDimension(llvm::IRBuilderBase& builder, const llvm::CallInst& call,
                               llvm::function_ref<llvm::Value*(unsigned)> answer);
llvm::CallInst* createBoundsRecord(llvm::IRBuilderBase& builder);
llvm::CallInst* createYield(llvm::IRBuilderBase& builder);
llvm::CallInst* createAny(llvm::IRBuilderBase& builder, llvm::Value* predicate);
llvm::CallInst* createSurely(llvm::IRBuilderBase& builder, llvm::Value* predicate);
llvm::CallInst* createRequire(llvm::IRBuilderBase& builder, llvm::Value* predicate);
llvm::CallInst* createFirstLane(llvm::IRBuilderBase& builder, llvm::Value* value);
/// A ballot of `true`.
llvm::CallInst* createActiveLanes(llvm::IRBuilderBase& builder);
llvm::CallInst* createAppend(llvm::IRBuilderBase& builder, llvm::Value* address, llvm::Value* word);
llvm::CallInst* createMask(llvm::IRBuilderBase& builder, llvm::Value* predicate);

/// An estimate of 1 / sqrt(x), for lowerRootEstimates(). All passes can treat it as arithmetic.
llvm::Value* createRootEstimate(llvm::IRBuilderBase& builder, llvm::Value* x);
/// Assumes that the built-ins are linked.
bool isRootEstimate(const llvm::CallInst& call);

llvm::SmallVector<llvm::CallInst*> callsTo(llvm::Function& function, Primitive primitive);

} // namespace lanewise::compiler
