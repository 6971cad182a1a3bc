#include "compiler/matrix/place_tiles.h"

#include "compiler/ir/kernel_state.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/matrix/operations.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/Utils/Local.h>

using namespace llvm;

namespace lanewise::compiler::matrix {
namespace {

Value* createSharedMemory(Function& function, uint64_t bytes) {
  IRBuilder<> builder(&function.getEntryBlock().front());
  AllocaInst* memory = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
  memory->setAlignment(Align(64));
  setMark(*memory, Mark::SharedVariable);
  return memory;
}

/// Puts a copy on each side of every phi. Most of them turn out to copy a tile onto itself.
void isolatePhis(Function& function) {
  for (PHINode* phi : instructionsOf<PHINode>(function)) {
    if (!isMatrix(phi->getType()))
      continue;
    auto* result = new FreezeInst(phi, "", phi->getParent()->getFirstInsertionPt());
    phi->replaceUsesWithIf(result, [&](Use& use) { return use.getUser() != result; });
    for (Use& input : phi->incoming_values())
      if (!isa<UndefValue>(input))
        input =
            new FreezeInst(input, "", phi->getIncomingBlock(input)->getTerminator()->getIterator());
  }
}

/// Places the matrices in variables that could not become values: those with a variable index, and
/// those whose components are reached by pointer.
///
/// LLVM's type for a matrix is as large as a pointer. So each such variable gets a shared twin, in
/// which every offset is so many times larger that a tile fits there.
class VariablePlacer {
public:
  VariablePlacer(Function& function, Tiles& tiles) : function_(function), tiles_(tiles) {}

  Error run() {
    SmallVector<Value*> pointers;
    for (Instruction& instruction : instructions(function_)) {
      const bool isComponent = operationOf(&instruction) == Operation::ComponentPointer;
      Value* pointer =
          isComponent ? instruction.getOperand(2) : getLoadStorePointerOperand(&instruction);
      if (!pointer)
        continue;
      Type* type =
          isComponent ? instruction.getOperand(0)->getType() : getLoadStoreType(&instruction);
      if (!isMatrix(type))
        continue;
      pointers.push_back(pointer);
      scale_ = std::max<uint64_t>(scale_, TileShape(type).bytes() /
                                              function_.getDataLayout().getTypeAllocSize(type));
    }
    for (Value* pointer : pointers)
      twinOf(pointer);
    if (lost_)
      return createStringError("'" + function_.getName() +
                               "' has a pointer to a cooperative matrix that can't be traced to "
                               "one of its variables");
    for (StoreInst* store : instructionsOf<StoreInst>(function_))
      if (isMatrix(getLoadStoreType(store)))
        computeInVariable(*store);
    for (LoadInst* load : instructionsOf<LoadInst>(function_))
      if (isMatrix(load->getType()) && staysUnchanged(*load))
        tiles_[load] = twinOf(load->getPointerOperand());
    return Error::success();
  }

private:
  Value* twinOf(Value* pointer) {
    if (Value* known = tiles_.lookup(pointer))
      return known;
    Value* twin = createTwin(pointer);
    return tiles_[pointer] = twin;
  }

  Value* createTwin(Value* pointer) {
    auto* type = PointerType::get(pointer->getContext(), PrivateSpace);
    if (auto* variable = dyn_cast<AllocaInst>(pointer); variable && variable->isStaticAlloca())
      return createSharedMemory(function_,
                                *variable->getAllocationSize(variable->getDataLayout()) * scale_);
    if (!isa<GetElementPtrInst, AddrSpaceCastInst, BitCastInst, PHINode, SelectInst>(pointer)) {
      lost_ |= !isa<ConstantPointerNull, UndefValue>(pointer);
      return ConstantPointerNull::get(type);
    }
    auto* instruction = cast<Instruction>(pointer);
    IRBuilder<> builder(instruction);
    if (auto* phi = dyn_cast<PHINode>(pointer)) {
      PHINode* twin = builder.CreatePHI(type, phi->getNumIncomingValues());
      tiles_[phi] = twin;
      for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
        twin->addIncoming(twinOf(value), block);
      return twin;
    }
    if (auto* select = dyn_cast<SelectInst>(pointer))
      return builder.CreateSelect(select->getCondition(), twinOf(select->getTrueValue()),
                                  twinOf(select->getFalseValue()));
    Value* base = twinOf(instruction->getOperand(0));
    if (isa<CastInst>(pointer))
      return base;
    Value* offset = emitGEPOffset(&builder, function_.getDataLayout(), instruction, true);
    return builder.CreatePtrAdd(base, builder.CreateMul(offset, builder.getInt64(scale_)));
  }

  static bool mayChangeVariables(const Instruction& instruction) {
    return operationOf(&instruction) == Operation::None && instruction.mayWriteToMemory();
  }

  /// Lets an operation whose result is only stored write it straight into the variable.
  void computeInVariable(StoreInst& store) {
    auto* source = cast<Instruction>(store.getValueOperand());
    if (operationOf(source) == Operation::None || !source->hasOneUse() ||
        source->getParent() != store.getParent() ||
        any_of(make_range(std::next(source->getIterator()), store.getIterator()),
               [](const Instruction& between) { return between.mayWriteToMemory(); }))
      return;
    source->moveBefore(store.getIterator());
    tiles_[source] = twinOf(store.getPointerOperand());
  }

  /// Whether the variable still holds what `load` read at every use of that.
  static bool staysUnchanged(const LoadInst& load) {
    size_t pending = load.getNumUses();
    for (const Instruction* next = load.getNextNode(); next; next = next->getNextNode()) {
      pending -= count(next->operands(), &load);
      if (pending == 0 || mayChangeVariables(*next))
        break;
    }
    return pending == 0;
  }

  Function& function_;
  Tiles& tiles_;
  uint64_t scale_ = 1;
  bool lost_ = false;
};

/// Gives the remaining matrices tiles, as a register allocator would: those that are never needed
/// at the same time may share one.
class ValuePlacer {
public:
  ValuePlacer(Function& function, Tiles& tiles) : function_(function), tiles_(tiles) {
    for (Instruction& instruction : instructions(function)) {
      if (!isMatrix(instruction.getType()) || tiles.contains(&instruction) ||
          isWidenedAtOnce(&instruction))
        continue;
      numbers_[&instruction] = values_.size();
      values_.push_back(&instruction);
      valuesIn_[instruction.getParent()].push_back(&instruction);
    }
    for (unsigned number = 0; number < values_.size(); ++number) {
      groups_.push_back({number, BitVector(values_.size()), BitVector(values_.size())});
      groups_.back().members.set(number);
    }
  }

  void run() {
    for (Instruction* value : values_)
      findConflicts(*value);
    shareWithOperands([](const Instruction* value) { return isa<PHINode>(value); });
    shareWithOperands([](const Instruction* value) { return isa<FreezeInst>(value); });
    shareWithOperands([](const Instruction* value) { return isa<CallInst>(value); });
    // Using tiles again keeps them in the cache.
    SmallVector<Instruction*> owners;
    for (Instruction* value : values_) {
      const auto* owner = find_if(owners, [&](Instruction* each) { return share(each, value); });
      Value* tile = owner != owners.end()
                        ? tiles_.at(*owner)
                        : createSharedMemory(function_, TileShape(value->getType()).bytes());
      if (owner == owners.end())
        owners.push_back(value);
      tiles_[value] = tile;
    }
  }

private:
  /// Matrices that share a tile. The sets are only up to date in a group that is its own parent.
  struct Group {
    unsigned parent;
    BitVector members;
    BitVector conflicts;
  };

  Group& groupOf(Value* value) {
    unsigned number = numbers_.at(value);
    while (groups_[number].parent != number)
      number = groups_[number].parent = groups_[groups_[number].parent].parent;
    return groups_[number];
  }

  void keepApart(Value* a, Value* b) {
    groupOf(a).conflicts.set(numbers_.at(b));
    groupOf(b).conflicts.set(numbers_.at(a));
  }

  /// Walks back from each use to the definition. Whatever is made on the way needs another tile.
  void findConflicts(Instruction& value) {
    SmallVector<Instruction*> pending;
    for (Use& use : value.uses()) {
      auto* user = cast<Instruction>(use.getUser());
      auto* phi = dyn_cast<PHINode>(user);
      pending.push_back(phi ? phi->getIncomingBlock(use)->getTerminator() : user);
      if (operationOf(user) == Operation::MultiplyAdd && use.getOperandNo() < 2 &&
          numbers_.contains(user))
        keepApart(&value, user);
    }
    SmallPtrSet<BasicBlock*, 16> visited;
    while (!pending.empty()) {
      Instruction* end = pending.pop_back_val();
      BasicBlock* block = end->getParent();
      const bool isHome = block == value.getParent();
      for (Instruction* other : valuesIn_[block])
        if (other->comesBefore(end) && (!isHome || value.comesBefore(other)))
          keepApart(&value, other);
      for (BasicBlock* before : predecessors(block))
        if (!isHome && visited.insert(before).second)
          pending.push_back(before->getTerminator());
    }
  }

  /// Puts two matrices in one tile if they allow it. Their components must be of one size, or
  /// the bytes of one work-item's components would belong to another work-item as well.
  bool share(Value* a, Value* b) {
    Group& kept = groupOf(a);
    Group& merged = groupOf(b);
    if (&kept == &merged)
      return true;
    const TileShape first(a->getType());
    const TileShape second(b->getType());
    if (first.bytes() != second.bytes() || first.components() != second.components() ||
        kept.conflicts.anyCommon(merged.members))
      return false;
    kept.members |= merged.members;
    kept.conflicts |= merged.conflicts;
    merged.parent = kept.parent;
    return true;
  }

  void shareWithOperands(function_ref<bool(const Instruction*)> selects) {
    for (Instruction* value : make_filter_range(values_, selects))
      for (Value* operand : value->operands())
        if (numbers_.contains(operand))
          share(operand, value);
  }

  Function& function_;
  Tiles& tiles_;
  SmallVector<Instruction*> values_;
  DenseMap<Value*, unsigned> numbers_;
  DenseMap<BasicBlock*, SmallVector<Instruction*>> valuesIn_;
  std::vector<Group> groups_;
};

} // namespace

bool isWidenedAtOnce(const Value* value) {
  return operationOf(value) == Operation::Load && value->hasOneUse() &&
         operationOf(value->user_back()) == Operation::Widen;
}

Expected<Tiles> placeTiles(Function& function) {
  isolatePhis(function);
  Tiles tiles;
  if (Error error = VariablePlacer(function, tiles).run())
    return error;
  ValuePlacer(function, tiles).run();
  return tiles;
}

} // namespace lanewise::compiler::matrix
