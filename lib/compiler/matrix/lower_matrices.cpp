// Loads, stores and multiply-adds become routines that run once for the sub-group. In everything
// else each work-item handles its own components, and the vectoriser makes vector code of that.
//
// Of `n` work-items, the one in lane `l` has the components l, l + n, l + 2n and so on of a tile.
// `n` is the sub-group's real size, so a partial sub-group still covers the whole matrix.
#include "compiler/matrix/lower_matrices.h"

#include "compiler/ir/call_graph.h"
#include "compiler/ir/kernel_state.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/remap_types.h"
#include "compiler/matrix/expose_matrices.h"
#include "compiler/matrix/place_tiles.h"
#include "compiler/matrix/routines.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

using namespace matrix;

uint64_t constantAt(const Instruction& instruction, unsigned index) {
  return cast<ConstantInt>(instruction.getOperand(index))->getZExtValue();
}

bool involves(const Instruction& instruction, function_ref<bool(const Type*)> matches) {
  return matches(instruction.getType()) ||
         any_of(instruction.operands(), [&](const Use& use) { return matches(use->getType()); });
}

class Emitter {
public:
  Emitter(Function& function, const Target& target, Tiles tiles)
      : function_(function), module_(*function.getParent()), target_(target),
        tiles_(std::move(tiles)), builder_(function.getContext()) {}

  void run() {
    builder_.SetInsertPointPastAllocas(&function_);
    describeSubGroup();
    SmallVector<Instruction*> replaced;
    for (Instruction& instruction : instructions(function_))
      if (involves(instruction, isMatrix))
        replaced.push_back(&instruction);
    // The pointers are keys of tiles_, so no value is replaced until all code is there.
    SmallVector<Value*> results;
    for (Instruction* instruction : replaced) {
      builder_.SetInsertPoint(instruction);
      results.push_back(emit(*instruction));
    }
    for (const auto [instruction, result] : zip(replaced, results))
      if (!instruction->use_empty())
        instruction->replaceAllUsesWith(result ? result : PoisonValue::get(instruction->getType()));
    for (Instruction* instruction : concat<Instruction*>(replaced, components_))
      instruction->eraseFromParent();
  }

private:
  Value* query(StringRef name, Type* type, ArrayRef<Value*> arguments = {}) {
    const SmallVector<Type*> parameters(arguments.size(), builder_.getInt32Ty());
    Value* answer = builder_.CreateCall(
        module_.getOrInsertFunction(name, FunctionType::get(type, parameters, false)), arguments);
    return builder_.CreateZExt(answer, builder_.getInt64Ty());
  }

  void describeSubGroup() {
    Type* word = builder_.getInt32Ty();
    lane_ = query("__lw_sub_group_lane", word);
    Value* full = query("__lw_max_sub_group_size", word);
    Value* group = builder_.getInt64(1);
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      group = builder_.CreateMul(
          group, query("__lw_local_size", builder_.getInt64Ty(), builder_.getInt32(dimension)));
    // Put this way, it is a constant wherever the work-group's size is a known multiple.
    Value* rest = builder_.CreateURem(group, full);
    Value* isLast =
        builder_.CreateICmpEQ(query("__lw_sub_group_id", word), builder_.CreateUDiv(group, full));
    members_ = builder_.CreateSelect(builder_.CreateAnd(builder_.CreateIsNotNull(rest), isLast),
                                     rest, full);
  }

  /// How many components this work-item has.
  Value* lengthOf(const Value& matrix) {
    Value* total = builder_.getInt64(TileShape(matrix.getType()).components());
    Value* hasExtra = builder_.CreateICmpULT(lane_, builder_.CreateURem(total, members_));
    return builder_.CreateAdd(builder_.CreateUDiv(total, members_),
                              builder_.CreateZExt(hasExtra, total->getType()));
  }

  Value* componentAddress(Type* component, Value* tile, Value* index) {
    index = builder_.CreateZExt(index, builder_.getInt64Ty());
    return builder_.CreateGEP(component, tile,
                              builder_.CreateAdd(builder_.CreateMul(index, members_), lane_));
  }

  Value* read(Type* component, Value* tile, Value* index) {
    return builder_.CreateLoad(component, componentAddress(component, tile, index));
  }

  void write(Value* value, Value* tile, Value* index) {
    builder_.CreateStore(value, componentAddress(value->getType(), tile, index));
  }

  /// Sets each of this work-item's components of `tile` to what `compute` gives for its index.
  void fill(const Value& matrix, Value* tile, function_ref<Value*(Value*)> compute) {
    Instruction* after = &*builder_.GetInsertPoint();
    const auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(lengthOf(matrix), after->getIterator());
    builder_.SetInsertPoint(body->getParent(), body->getIterator());
    write(compute(index), tile, index);
    builder_.SetInsertPoint(after);
  }

  void copy(const Value& matrix, Value* to, Value* from) {
    if (to != from)
      fill(matrix, to,
           [&](Value* index) { return read(TileShape(matrix.getType()).component, from, index); });
  }

  /// Moves what depends on the Components into the loop.
  void map(CallInst& call) {
    fill(call, tileOf(&call), [&](Value* index) {
      SetVector<Instruction*> dependents;
      for (unsigned operand = 1; operand < call.arg_size(); operand += 2) {
        auto* component = cast<Instruction>(call.getArgOperand(operand + 1));
        components_.push_back(component);
        Value* value = read(component->getType(), tileOf(call.getArgOperand(operand)), index);
        for (User* user : component->users())
          dependents.insert(cast<Instruction>(user));
        component->replaceAllUsesWith(value);
      }
      dependents.remove(&call);
      for (size_t next = 0; next < dependents.size(); ++next)
        for (User* user : dependents[next]->users())
          if (user != &call)
            dependents.insert(cast<Instruction>(user));
      SmallVector<Instruction*> ordered = to_vector(dependents);
      sort(ordered, [](Instruction* a, Instruction* b) { return a->comesBefore(b); });
      for (Instruction* instruction : ordered)
        instruction->moveBefore(builder_.GetInsertPoint());
      return call.getArgOperand(0);
    });
  }

  /// Lines of components, in a tile or in the program's own memory.
  struct Place {
    Value* start;
    Value* strideBytes;
    bool isColumnMajor;
  };

  Value* tileOf(Value* value) const { return tiles_.at(value); }

  Place placeOf(Value* matrix) {
    if (isWidenedAtOnce(matrix))
      return memoryOf(*cast<Instruction>(matrix), *matrix);
    const TileShape shape(matrix->getType());
    return {tileOf(matrix), builder_.getInt64(shape.bytes() / shape.rows), false};
  }

  Place memoryOf(const Instruction& access, const Value& matrix) {
    Value* pointer = access.getOperand(0);
    Value* stride =
        builder_.CreateMul(builder_.CreateZExt(access.getOperand(1), builder_.getInt64Ty()),
                           builder_.getInt64(constantAt(access, 2)));
    const bool isColumnMajor = constantAt(access, 3) != 0;
    // The bounds checker doesn't look into routines, so it gets the first and the last byte to
    // test. Nothing uses these loads, and they go away after it.
    const TileShape shape(matrix.getType());
    const unsigned lines = isColumnMajor ? shape.columns : shape.rows;
    Value* last = builder_.CreateAdd(builder_.CreateMul(stride, builder_.getInt64(lines - 1)),
                                     builder_.getInt64(shape.bytes() / lines - 1));
    for (Value* byte : {pointer, builder_.CreatePtrAdd(pointer, last)})
      setMark(*builder_.CreateLoad(builder_.getInt8Ty(), byte), Mark::StandsForStore,
              operationOf(&access) == Operation::Store);
    return {builder_.CreateAddrSpaceCast(pointer, builder_.getPtrTy()), stride, isColumnMajor};
  }

  void transfer(const Value& matrix, const Place& to, const Place& from, Type* widened = nullptr,
                bool isSigned = false) {
    const TileShape shape(matrix.getType());
    Type* bits = builder_.getIntNTy(shape.componentBytes() * 8);
    const Transfer transfer{.lines = from.isColumnMajor ? shape.columns : shape.rows,
                            .length = from.isColumnMajor ? shape.rows : shape.columns,
                            .from = widened ? shape.component : bits,
                            .to = widened ? widened : bits,
                            .isSigned = isSigned,
                            .transposes = from.isColumnMajor != to.isColumnMajor};
    builder_.CreateCall(transferRoutine(module_, transfer),
                        {to.start, to.strideBytes, from.start, from.strideBytes});
  }

  /// Returns what replaces the instruction, unless that is a matrix or nothing.
  Value* emit(Instruction& instruction) {
    const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
    switch (operationOf(&instruction)) {
    case Operation::Load:
      if (!isWidenedAtOnce(&instruction))
        transfer(instruction, placeOf(&instruction), memoryOf(instruction, instruction));
      return nullptr;
    case Operation::Store:
      transfer(*operand(4), memoryOf(instruction, *operand(4)), placeOf(operand(4)));
      return nullptr;
    case Operation::Widen:
      transfer(*operand(0), placeOf(&instruction), placeOf(operand(0)), builder_.getFloatTy(),
               constantAt(instruction, 1) != 0);
      return nullptr;
    case Operation::MultiplyAdd:
      builder_.CreateCall(
          multiplyAddRoutine(module_, target_, TileShape(operand(0)->getType()),
                             TileShape(instruction.getType()), constantAt(instruction, 3)),
          {tileOf(&instruction), tileOf(operand(0)), tileOf(operand(1)), tileOf(operand(2))});
      return nullptr;
    case Operation::Map:
      map(cast<CallInst>(instruction));
      return nullptr;
    case Operation::Length:
      return builder_.CreateTrunc(lengthOf(*operand(0)), instruction.getType());
    case Operation::Extract:
      return read(instruction.getType(), tileOf(operand(0)), operand(1));
    case Operation::Insert:
      copy(instruction, tileOf(&instruction), tileOf(operand(0)));
      write(operand(2), tileOf(&instruction), operand(1));
      return nullptr;
    case Operation::ComponentPointer:
      return builder_.CreateAddrSpaceCast(
          componentAddress(TileShape(operand(0)->getType()).component, tileOf(operand(2)),
                           operand(1)),
          instruction.getType());
    default:
      if (isa<StoreInst>(instruction))
        copy(*operand(0), tileOf(operand(1)), tileOf(operand(0)));
      else if (isa<LoadInst, FreezeInst>(instruction))
        copy(instruction, tileOf(&instruction), tileOf(operand(0)));
      return nullptr;
    }
  }

  Function& function_;
  Module& module_;
  const Target& target_;
  Tiles tiles_;
  IRBuilder<> builder_;
  Value* lane_ = nullptr;
  Value* members_ = nullptr;
  SmallVector<Instruction*> components_;
};

bool usesMatrices(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    return involves(instruction, holdsMatrix) ||
           (variable && holdsMatrix(variable->getAllocatedType()));
  });
}

bool mayPointToVariable(const Type* type) {
  return type->isPointerTy() &&
         is_contained({PrivateSpace, GenericSpace}, type->getPointerAddressSpace());
}

/// Inlines the functions that use matrices, and those that may be handed a pointer to one.
Error gatherMatrices(Function& kernel) {
  const SmallVector<Function*> functions = calleesFirst(kernel);
  if (none_of(make_pointee_range(functions), usesMatrices))
    return Error::success();
  for (Function* function : functions) {
    for (CallInst* call : instructionsOf<CallInst>(*function)) {
      const Function* callee = definedCallee(*call);
      InlineFunctionInfo info;
      if (callee && (involves(*call, holdsMatrix) || usesMatrices(*callee) ||
                     any_of(callee->getFunctionType()->subtypes(), mayPointToVariable)))
        InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
    }
  }
  for (const CallInst* call : instructionsOf<CallInst>(kernel)) {
    const Function* callee = definedCallee(*call);
    if (operationOf(call) == Operation::None &&
        (involves(*call, holdsMatrix) || (callee && usesMatrices(*callee))))
      return createStringError("'" + call->getCalledOperand()->getName() +
                               "' works on cooperative matrices, but is " +
                               (callee ? "recursive" : "not defined"));
  }
  return Error::success();
}

} // namespace

Error lowerMatrices(Module& module, ProgramContext& context) {
  if (none_of(module, usesMatrices))
    return Error::success();
  SmallVector<Function*> kernels;
  for (const abi::KernelInfo& kernel : context.executable.kernels)
    if (Error error = gatherMatrices(*kernels.emplace_back(module.getFunction(kernel.name))))
      return error;
  for (Function* kernel : kernels) {
    if (!usesMatrices(*kernel))
      continue;
    if (Error error = exposeMatrices(*kernel, context.target))
      return error;
    Expected<Tiles> tiles = placeTiles(*kernel);
    if (!tiles)
      return tiles.takeError();
    Emitter(*kernel, context.target, std::move(*tiles)).run();
  }
  ModuleAnalysisManager none;
  GlobalDCEPass().run(module, none);
  remapTypes(module, [](Type* type) -> Type* {
    return isMatrix(type) ? PointerType::get(type->getContext(), 0) : nullptr;
  });
  return Error::success();
}

} // namespace lanewise::compiler
