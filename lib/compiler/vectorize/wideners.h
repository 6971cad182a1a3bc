// The parts of the widening pass. Each emits code for one kind of instruction of the scalar
// function at the builder's position, and returns the result for all lanes, or null if there is
// none.
#pragma once

#include "compiler/vectorize/lane_values.h"

namespace lanewise::compiler {

using VectorOf = llvm::function_ref<llvm::Value*(llvm::Value*)>;

/// `a && b`, which emits nothing if either is the constant true.
inline llvm::Value* both(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b) {
  return a == builder.getTrue() ? b : b == builder.getTrue() ? a : builder.CreateAnd(a, b);
}

/// Fills in the base, stride and own guard of an instruction whose shape is affine.
LaneValues::Entry emitAffine(LaneValues& lanes, llvm::Instruction& instruction);

/// Returns null if `instruction` is no arithmetic, or has no vector form.
llvm::Value* widenArithmetic(LaneValues& lanes, llvm::Instruction& instruction, VectorOf vectorOf);

/// `source` is the operand, for all lanes.
llvm::Value* widenCast(LaneValues& lanes, llvm::CastInst& cast, llvm::Value* source);

/// Computes a guessed value again here, so that only the path that needs the vector pays for it.
llvm::Value* recomputeVector(LaneValues& lanes, llvm::Value* value);

llvm::Value* widenLoad(LaneValues& lanes, llvm::LoadInst& load);
/// For an access of the kind Table.
llvm::Value* lookUpInRegisters(LaneValues& lanes, llvm::LoadInst& load);
void widenStore(LaneValues& lanes, llvm::StoreInst& store);
llvm::Value* widenAtomic(LaneValues& lanes, llvm::AtomicRMWInst& update);

/// Returns a scalar if the operation's shape is uniform.
llvm::Value* widenSubGroupOperation(LaneValues& lanes, llvm::CallInst& call);

void widenAppend(LaneValues& lanes, llvm::CallInst& call);

/// The running totals of `vector` from the first lane on, with `identity` for inactive lanes.
llvm::Value* scanLanes(LaneValues& lanes, llvm::Value* vector, llvm::Constant* identity,
                       llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*)> combine);

/// Moves each lane's value `distance` lanes up, and puts `fill` in the first ones.
llvm::Value* shiftLanes(LaneValues& lanes, llvm::Value* vector, unsigned distance,
                        llvm::Constant* fill);

/// Runs `instruction` once for each active lane, in order. Works for any instruction.
llvm::Value* replicate(LaneValues& lanes, llvm::Instruction& instruction);

} // namespace lanewise::compiler
